/** An agent with no model: it asks the travel server, arranges the answers and fills the calendar. */
import type { Client } from '../../interfaces/node/index.ts';
import type { CalendarEvent } from './calendar.ts';
import { addDays } from './dates.ts';
import { arrange, type Findings, type Plan, type Transit } from './itinerary.ts';

const HOTEL_BUDGET_YUAN = 600;

export interface Trip {
  from: string;
  to: string;
  /** The first day. */
  date: string;
  days: number;
}

export async function planTrip(client: Client, trip: Trip): Promise<{ plan: Plan; events: CalendarEvent[] }> {
  const { from, to: city, date, days } = trip;
  async function ask<Answer>(tool: string, args: object): Promise<Answer> {
    const { isError, content, structuredContent } = await client.callTool<Answer>(tool, args);
    if (isError) throw new Error(content[0]?.text);
    return structuredContent as Answer;
  }
  const route = (origin_address: string, destination_address: string, day: string): Promise<Transit> =>
    ask('amap.maps_direction_transit_integrated_by_address', { origin_address, destination_address, date: day });

  const last = addDays(date, days - 1);
  const findings: Findings = {
    weather: await ask('amap.maps_weather', { city, date, days }),
    sights: await ask('amap.maps_text_search', { city, keywords: 'sights' }),
    outward: await route(from, city, date),
    back: await route(city, from, last),
    hotels: await ask('amap.hotel_search', { city, check_in: date, nights: days - 1, max_price: HOTEL_BUDGET_YUAN }),
    restaurants: await ask('amap.restaurant_search', { city }),
  };
  const plan = arrange(findings);
  for (const { title, start, end } of plan.days.flatMap((day) => day.activities)) {
    await ask('calendar.create_event', { title, start, end, location: plan.to });
  }
  const { events } = await ask<{ events: CalendarEvent[] }>('calendar.list_events', { from: date, to: last });
  return { plan, events };
}
