/** An agent with no model: one workflow asks the travel server, and another puts the plan in the calendar. */
import type { Client, WorkflowStep } from '../../interfaces/node/index.ts';
import type { CalendarEvent } from './calendar.ts';
import { addDays } from './dates.ts';
import { arrange, type Findings, type Plan } from './itinerary.ts';

const HOTEL_BUDGET_YUAN = 600;

export interface Trip {
  from: string;
  to: string;
  /** The first day. */
  date: string;
  days: number;
}

export interface Timing {
  calls: number;
  tookMs: number;
  /** The sum of the calls' own times. */
  inSequenceMs: number;
}

export interface PlannedTrip {
  plan: Plan;
  events: CalendarEvent[];
  timing: Timing;
}

export async function planTrip(client: Client, trip: Trip): Promise<PlannedTrip> {
  const timing = { calls: 0, tookMs: 0, inSequenceMs: 0 };
  /** The structured results of the `wanted` steps, by id. */
  async function run<Answers>(steps: WorkflowStep[], wanted = steps): Promise<Answers> {
    const outputs = Object.fromEntries(wanted.map(({ id }) => [id, { $from: id, path: '/structuredContent' }]));
    const result = await client.runWorkflow({ steps, outputs });
    for (const { result: failure, durationMs = 0 } of Object.values(result.steps)) {
      if (failure?.isError) throw new Error(failure.content[0]?.text);
      timing.calls++;
      timing.inSequenceMs += durationMs;
    }
    timing.tookMs += result.durationMs ?? 0;
    return result.outputs as Answers;
  }

  const last = addDays(trip.date, trip.days - 1);
  const plan = arrange(await run<Findings>(lookUps(trip, last)));
  const bookings = plan.days
    .flatMap((day) => day.activities)
    .map(({ title, start, end }) => {
      return {
        id: `${start} ${title}`,
        tool: 'calendar.create_event',
        arguments: { title, start, end, location: plan.to },
      };
    });
  const listing = {
    id: 'calendar',
    tool: 'calendar.list_events',
    arguments: { from: trip.date, to: last },
    after: bookings.map(({ id }) => id),
  };
  const { calendar } = await run<{ calendar: { events: CalendarEvent[] } }>([...bookings, listing], [listing]);
  return { plan, events: calendar.events, timing };
}

function lookUps({ from, to: city, date, days }: Trip, last: string): WorkflowStep[] {
  const step = (id: keyof Findings, tool: string, args: object): WorkflowStep => {
    return { id, tool: `amap.${tool}`, arguments: args };
  };
  const route = 'maps_direction_transit_integrated_by_address';
  return [
    step('weather', 'maps_weather', { city, date, days }),
    step('sights', 'maps_text_search', { city, keywords: 'sights' }),
    step('outward', route, { origin_address: from, destination_address: city, date }),
    step('back', route, { origin_address: city, destination_address: from, date: last }),
    step('hotels', 'hotel_search', { city, check_in: date, nights: days - 1, max_price: HOTEL_BUDGET_YUAN }),
    step('restaurants', 'restaurant_search', { city }),
  ];
}
