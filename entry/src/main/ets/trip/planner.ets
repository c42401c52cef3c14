// Plans a trip from the tools' answers, and offers the latest plan to other apps as a tool of its own.
import type ohmcp from '@ohos/ohmcp';
import { type Forecast, type Hotel, type Named, type Route, type Sight, Travel } from './travel';

const SIGHTS_PER_DAY = 2;

export interface Trip {
  from: string;
  to: string;
  /** The first day, as YYYY-MM-DD. */
  date: string;
  days: number;
}

export interface Day {
  forecast: Forecast;
  sights: Sight[];
  dinner: Named;
}

export interface Plan {
  trip: Trip;
  outward: Route;
  back: Route;
  hotel: Hotel;
  days: Day[];
}

const CURRENT_TRIP: ohmcp.Tool = {
  name: 'current_trip',
  description: 'The trip that the user last planned: trains, hotel, and each day (当前行程).',
  inputSchema: JSON.parse('{"type":"object"}'),
  annotations: { readOnlyHint: true },
};

export class Planner {
  private readonly session: ohmcp.Session;
  private readonly travel: Travel;
  private latest?: Plan;

  constructor(session: ohmcp.Session) {
    this.session = session;
    this.travel = new Travel(session);
  }

  /** @throws { BusinessError } 7000006 - The app was not granted `provide`. */
  offerCurrentTrip(): Promise<void> {
    return this.session.registerTool(CURRENT_TRIP, (): ohmcp.ToolResult => {
      if (this.latest === undefined) throw new Error('No trip has been planned yet.');
      return { content: [{ type: 'text', text: JSON.stringify(this.latest) }], structuredContent: this.latest };
    });
  }

  /** It takes the first train out and the last one back. */
  async plan(trip: Trip): Promise<Plan> {
    const forecasts = await this.travel.forecasts(trip.to, trip.date, trip.days);
    const found = await Promise.all([
      this.travel.routes(trip.from, trip.to, trip.date),
      this.travel.routes(trip.to, trip.from, forecasts[forecasts.length - 1].date),
      this.travel.hotels(trip.to, trip.date),
      this.travel.sights(trip.to),
      this.travel.restaurants(trip.to),
    ]);
    if (found.some((list) => list.length === 0)) throw new Error(`Too little is known of ${trip.to}.`);
    const days = arrangeDays(forecasts, found[3], found[4]);
    this.latest = {
      trip: trip,
      outward: found[0][0],
      back: found[1][found[1].length - 1],
      hotel: found[2][0],
      days: days,
    };
    return this.latest;
  }

  /** One event for the whole trip, so that a failure cannot leave half of it in the calendar. */
  addToCalendar(plan: Plan): Promise<void> {
    return this.travel.addEvent(`${plan.trip.from} → ${plan.trip.to}`, plan.outward.departs, plan.back.arrives);
  }
}

/** Rainy days get indoor sights first, and dry days outdoor ones. */
function arrangeDays(forecasts: Forecast[], sights: Sight[], restaurants: Named[]): Day[] {
  const unseen = sights.slice();
  return forecasts.map((forecast, index): Day => {
    const suits = (sight: Sight): number => Number(sight.indoor === (forecast.weather === 'rain'));
    unseen.sort((first, second) => suits(second) - suits(first));
    return {
      forecast: forecast,
      sights: unseen.splice(0, SIGHTS_PER_DAY),
      dinner: restaurants[index % restaurants.length],
    };
  });
}
