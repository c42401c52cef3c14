import { isObject } from '../support/collections.ts';
import type { Json } from './json.ts';

/** One text for all spellings of a value: keys sorted, escapes and spaces normalised. Numbers keep their digits. */
export function canonical(json: Json<unknown>): string {
  const { value } = json;
  if (Array.isArray(value)) return `[${json.items().map(canonical).join(',')}]`;
  if (!isObject(value)) return typeof value === 'number' ? json.text : JSON.stringify(value);
  const members = Object.keys(value)
    .sort()
    .map((key) => `${JSON.stringify(key)}:${canonical(json.get(key) as Json)}`);
  return `{${members.join(',')}}`;
}
