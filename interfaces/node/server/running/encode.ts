import { randomUUID } from 'node:crypto';

const DIGITS = randomUUID();
const MARKED_DIGITS = new RegExp(`"${DIGITS}(-?\\d+)"`, 'g');

/** `JSON.stringify`, except that a bigint is written as its digits. */
export function encode(value: unknown): string {
  try {
    return JSON.stringify(value);
  } catch {
    const marked = JSON.stringify(value, (_, member) => (typeof member === 'bigint' ? DIGITS + member : member));
    return marked.replace(MARKED_DIGITS, '$1');
  }
}
