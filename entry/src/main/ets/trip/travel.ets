// The travel and calendar tools, with the types of what the app sends and reads.
import type ohmcp from '@ohos/ohmcp';

export interface Named {
  name: string;
  name_zh: string;
}

export interface Sight extends Named {
  indoor: boolean;
}

export interface Hotel extends Named {
  price_yuan: number;
}

export interface Forecast {
  date: string;
  weather: string;
  high_c: number;
  low_c: number;
}

export interface Route {
  line: string;
  departs: string;
  arrives: string;
}

/** Each tool fills one of these. */
interface Answer {
  forecasts: Forecast[];
  pois: Sight[];
  routes: Route[];
  hotels: Hotel[];
  restaurants: Named[];
}

export class Travel {
  private readonly session: ohmcp.Session;

  constructor(session: ohmcp.Session) {
    this.session = session;
  }

  async forecasts(city: string, date: string, days: number): Promise<Forecast[]> {
    return (await this.ask('amap.maps_weather', { 'city': city, 'date': date, 'days': days })).forecasts;
  }

  async sights(city: string): Promise<Sight[]> {
    return (await this.ask('amap.maps_text_search', { 'city': city, 'keywords': 'sights' })).pois;
  }

  async routes(from: string, to: string, date: string): Promise<Route[]> {
    const args: Record<string, Object> = { 'origin_address': from, 'destination_address': to, 'date': date };
    return (await this.ask('amap.maps_direction_transit_integrated_by_address', args)).routes;
  }

  async hotels(city: string, date: string): Promise<Hotel[]> {
    return (await this.ask('amap.hotel_search', { 'city': city, 'check_in': date })).hotels;
  }

  async restaurants(city: string): Promise<Named[]> {
    return (await this.ask('amap.restaurant_search', { 'city': city })).restaurants;
  }

  async addEvent(title: string, start: string, end: string): Promise<void> {
    await this.ask('calendar.create_event', { 'title': title, 'start': start, 'end': end });
  }

  private async ask(tool: string, args: Record<string, Object>): Promise<Answer> {
    const result = await this.session.callTool(tool, args, { timeout: 20000 }).catch((error: Error) => {
      throw new Error(`${tool} failed: ${error.message}`);
    });
    if (result.isError) throw new Error(result.content[0]?.text);
    return result.structuredContent as Answer;
  }
}
