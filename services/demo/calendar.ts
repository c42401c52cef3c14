/** A calendar that lives in memory. Behind a daemon each agent has its own, as with any server. */
import { createServer, type Server } from '../../interfaces/node/index.ts';
import { addMinutes, DATE, TIME } from './dates.ts';
import { listOf, record, STRING, text } from './schemas.ts';

const MOST_EVENTS = 10_000;
const NOTICE = 'A sample calendar for the ohmcp demo: it forgets its events when it stops.';
const DETAILS = { title: { type: 'string', minLength: 1, maxLength: 200 }, start: TIME, end: TIME } as const;
const PLACE = { location: { type: 'string', maxLength: 200 } } as const;
const EVENT = record({ id: STRING, ...DETAILS }, PLACE);

export interface CalendarEvent {
  id: string;
  title: string;
  start: string;
  end: string;
  location?: string;
}

export function createCalendar(): Server {
  const server = createServer({ name: 'calendar', title: 'Calendar (sample)', version: '1.0.0' });
  const events = new Map<string, CalendarEvent>();
  let lastId = 0;

  server.tools.add({
    name: 'create_event',
    title: 'Add an event',
    description: `Adds an event to the calendar (添加日程). ${NOTICE}`,
    annotations: { readOnlyHint: false, destructiveHint: false, openWorldHint: false },
    inputSchema: record(DETAILS, PLACE),
    outputSchema: EVENT,
    handler({ title, start, end, location }) {
      if (addMinutes(end, 0) <= addMinutes(start, 0)) throw new Error('An event must end after it starts.');
      if (events.size >= MOST_EVENTS) throw new Error(`The calendar is full, at ${MOST_EVENTS} events.`);
      const event = { id: `event-${++lastId}`, title, start, end, location };
      events.set(event.id, event);
      return event;
    },
  });

  server.tools.add({
    name: 'list_events',
    title: 'List events',
    description: `The events from one date to another, both included, in order (查看日程). ${NOTICE}`,
    annotations: { readOnlyHint: true, openWorldHint: false },
    inputSchema: record({}, { from: DATE, to: DATE }),
    outputSchema: record({ events: listOf(EVENT) }),
    handler({ from = '0000', to = '9999-99' }) {
      const within = [...events.values()].filter(({ start, end }) => end >= from && start.slice(0, 10) <= to);
      return { events: within.sort((a, b) => a.start.localeCompare(b.start)) };
    },
  });

  server.tools.add({
    name: 'delete_event',
    title: 'Remove an event',
    description: `Removes an event from the calendar (删除日程). ${NOTICE}`,
    annotations: { readOnlyHint: false, destructiveHint: true, openWorldHint: false },
    inputSchema: record({ id: text('As create_event returned it') }),
    outputSchema: EVENT,
    handler({ id }) {
      const event = events.get(id);
      if (!event) throw new Error(`There is no event "${id}".`);
      events.delete(id);
      return event;
    },
  });
  return server;
}
