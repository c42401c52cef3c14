/** JSON that keeps its digits: whoever approves a call must see the very number that the server will get. */
const { rawJSON } = JSON as { rawJSON?(text: string): unknown };
const LONG_NUMBER = /[\d.]{16}|\de\+?\d{3}/i;

export function parseExactly<T = unknown>(text: string): T {
  if (!LONG_NUMBER.test(text)) return JSON.parse(text);
  return JSON.parse(text, (_, value, { source = '' } = {}) => {
    const isRounded = typeof value === 'number' && LONG_NUMBER.test(source) && String(value) !== source;
    return isRounded && rawJSON ? rawJSON(source) : value;
  });
}

/** A string as it is, and anything else as indented JSON. What a server sends can have any type. */
export function asText(value: unknown): string {
  return typeof value === 'string' ? value : (JSON.stringify(value, null, 2) ?? '');
}
