/** What the demo's answers are derived with. The same question always gets the same answer. */
import { hash } from 'node:crypto';
import { CITIES, type City } from './sample-data.ts';

/** A number from 0 up to 1 that depends only on `parts`. */
export function chance(...parts: string[]): number {
  return hash('sha256', parts.join('\n'), 'buffer').readUInt32BE() / 2 ** 32;
}

/** The city that a name or an address means, in English or Chinese. */
export function cityOf(place: string): City {
  const named = CITIES.filter(({ names }) => names.some((name) => place.toLowerCase().includes(name.toLowerCase())));
  const [city, another] = named;
  if (another) throw new Error(`"${place}" names more than one city. Give the city by itself.`);
  if (city) return city;
  const known = CITIES.map(({ names }) => names.join(' ')).join(', ');
  throw new Error(`The sample data has no city for "${place}". It has ${known}.`);
}
