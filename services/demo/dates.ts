/** Dates as `YYYY-MM-DD` and times as `YYYY-MM-DDTHH:MM`, in no time zone. */

const MINUTE_MS = 60_000;
const DAY_MINUTES = 24 * 60;

export const DATE = { type: 'string', pattern: '^\\d{4}-\\d{2}-\\d{2}$', description: 'YYYY-MM-DD' } as const;
export const TIME = {
  type: 'string',
  pattern: '^\\d{4}-\\d{2}-\\d{2}T\\d{2}:\\d{2}$',
  description: 'Local time, YYYY-MM-DDTHH:MM',
} as const;

export function today(): string {
  return new Date(Date.now() - new Date().getTimezoneOffset() * MINUTE_MS).toISOString().slice(0, 10);
}

/** Throws if there is no such time, as on 30 February. */
export function addMinutes(time: string, minutes: number): string {
  const ms = Date.parse(`${time}Z`);
  const format = (at: number): string => new Date(at).toISOString().slice(0, 16);
  if (Number.isNaN(ms) || format(ms) !== time) throw new Error(`${time.replace('T00:00', '')} is not in the calendar.`);
  return format(ms + minutes * MINUTE_MS);
}

export function addDays(date: string, days: number): string {
  return addMinutes(`${date}T00:00`, days * DAY_MINUTES).slice(0, 10);
}
