/** Ways to read part of a large result. They work on its original text, so every digit and key stays as it was. */
import { Refusal } from '../protocol/errors.ts';
import { Json } from '../protocol/json.ts';
import { isObject } from '../support/collections.ts';
import { pointerSegments } from './pointer.ts';
import { boundary } from './wording.ts';

const MATCH_MARGIN = 80;
const KEYS_SHOWN = 20;

/** Pictures and sound reach a model as such, not as characters, so they are neither counted nor cut. */
export function isMedia(block: unknown): boolean {
  return isObject(block) && (block.type === 'image' || block.type === 'audio');
}

export function blocksOf(result: Json): Json[] {
  return result.get('content')?.items() ?? [];
}

/** What a model would have read. Structured content usually repeats the text, and is added only if it says much more. */
export function bodyOf(result: Json): string {
  const parts = blocksOf(result)
    .filter((block) => !isMedia(block.value))
    .map((block) => (isObject(block.value) && typeof block.value.text === 'string' ? block.value.text : block.text));
  const structured = result.get('structuredContent')?.text ?? '';
  const length = parts.reduce((sum, part) => sum + part.length, 0);
  return (structured.length > 2 * length ? [...parts, structured] : parts).join('\n');
}

/** As much from `start` as fits in `room` characters once it is written as a JSON string. */
export function pageOf(text: string, start: number, room: number): string {
  for (let length = room; ; ) {
    const page = text.slice(start, boundary(text, start + length));
    const written = JSON.stringify(page).length - 2;
    if (written <= room) return page;
    length = Math.floor((page.length * room) / written);
  }
}

/** Each place from `start` where `query` occurs, in any case, with its offset. `next` is where a full page stopped. */
export function matchesIn(text: string, query: string, start: number, room: number): { lines: string; next?: number } {
  const pattern = new RegExp(query.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'), 'gi');
  let lines = '';
  let used = 0;
  pattern.lastIndex = start;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    const from = boundary(text, Math.max(0, match.index - Math.min(MATCH_MARGIN, room >> 2)));
    const to = boundary(text, pattern.lastIndex + MATCH_MARGIN);
    const line = `@${from}: ${text.slice(from, to)}\n`;
    used += JSON.stringify(line).length;
    if (used > room && lines) return { lines, next: match.index };
    lines += pageOf(line, 0, room);
    // Matches that the line shows whole need no line of their own.
    pattern.lastIndex = Math.max(pattern.lastIndex, used > room ? 0 : to - query.length + 1);
  }
  return { lines };
}

/**
 * The text at a pointer. It may start at the result, at its structured content or at the JSON in its first block,
 * since a model sees only the last two. It goes on into any string that holds JSON.
 */
export function pick(result: Json, pointer: string): string {
  const segments = pointerSegments(pointer);
  if (!segments) throw new Refusal('invalid', 'A pointer is empty or starts with "/", as in "/items/0/name".');
  const starts = [[], ['structuredContent'], ['content', '0', 'text']];
  let furthest: { at: Json<unknown>; left: string[] } | undefined;
  for (const start of starts) {
    const { at, left } = follow(result, [...start, ...segments]);
    if (left.length === 0) return typeof at.value === 'string' ? at.value : at.text;
    if (left.length <= (furthest?.left.length ?? segments.length)) furthest = { at, left };
  }
  const missing = JSON.stringify(furthest?.left[0]?.slice(0, 100));
  throw new Refusal('invalid', `Nothing is at that pointer: ${missing} is not in ${outline(furthest?.at.value)}.`);
}

function follow(root: Json<unknown>, segments: string[]): { at: Json<unknown>; left: string[] } {
  let at = root;
  for (const [depth, key] of segments.entries()) {
    if (typeof at.value === 'string') at = parsed(at.value) ?? at;
    const child = Array.isArray(at.value) && /^\d+$/.test(key) ? at.items()[Number(key)] : at.get(key);
    if (!child) return { at, left: segments.slice(depth) };
    at = child;
  }
  return { at, left: [] };
}

function parsed(text: string): Json<unknown> | undefined {
  try {
    return Json.parse(text);
  } catch {
    return undefined;
  }
}

function outline(value: unknown): string {
  if (Array.isArray(value)) return `an array of ${value.length} items`;
  if (!isObject(value)) return 'a value that has no parts';
  return `an object with the keys ${JSON.stringify(Object.keys(value).slice(0, KEYS_SHOWN)).slice(0, 300)}`;
}
