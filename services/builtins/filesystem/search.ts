/** Finds files by name and content. It blocks, so it runs in a process of its own. It follows no link. */
import { isUtf8 } from 'node:buffer';
import { constants, type Dirent, readdirSync, readFileSync, statSync } from 'node:fs';
import { sep } from 'node:path';
import picomatch from 'picomatch';
import { Grant } from '../grant.ts';
import { type EntryType, typeOf } from './list.ts';

const LARGEST_SEARCHED_BYTES = 16 * 1024 * 1024;
const AROUND_MATCH = 150;

export interface Search {
  grant: Pick<Grant, 'roots' | 'offLimits'>;
  folder: string;
  /** Stands before each path in the answer, so that the other tools take it as it is. */
  shownAs: string;
  pattern: string;
  text: string | undefined;
  limit: number;
  timeMs: number;
}

type Match = { path: string; type: EntryType } | { path: string; line: number; text: string };

export interface Findings {
  matches: Match[];
  /** Why the search ended early, if it did. */
  truncated?: string;
  /** Folders that could not be read and, where text was sought, files that are not UTF-8 text or are too large. */
  skipped: number;
}

/** Breadth first, so that what is near the top is found before the limit is reached. */
export function search({
  grant: { roots, offLimits },
  folder,
  shownAs,
  pattern,
  text,
  limit,
  timeMs,
}: Search): Findings {
  const grant = new Grant(roots, offLimits);
  const fits = matcherOf(pattern);
  const deadline = performance.now() + timeMs;
  const findings: Findings = { matches: [], skipped: 0 };
  const { matches } = findings;
  const base = folder.endsWith(sep) ? folder : folder + sep;
  const absolute = (relative: string): string => base + relative.replaceAll('/', sep);
  const orSkip = <Item>(read: () => Item[]): Item[] => {
    try {
      return read();
    } catch {
      findings.skipped++;
      return [];
    }
  };

  const queue = [''];
  for (const parent of queue) {
    for (const entry of orSkip<Dirent>(() => readdirSync(absolute(parent), { withFileTypes: true }))) {
      if (performance.now() > deadline) return { ...findings, truncated: 'Time ran out. Search a smaller folder.' };
      const relative = parent + entry.name;
      const isMatch = fits(entry.name, relative);
      if (!(isMatch || entry.isDirectory()) || grant.isOffLimits(absolute(relative))) continue;
      if (entry.isDirectory()) queue.push(`${relative}/`);
      const path = shownAs + relative;
      if (isMatch && text === undefined) matches.push({ path, type: typeOf(entry) });
      else if (text !== undefined && entry.isFile()) {
        const lines = orSkip(() => linesWith(text, absolute(relative), limit + 1));
        matches.push(...lines.map((line) => ({ path, ...line })));
      }
      if (matches.length > limit) {
        return { ...findings, matches: matches.slice(0, limit), truncated: `There are more than ${limit} matches.` };
      }
    }
  }
  return findings;
}

/** A pattern with no wildcard is a part of a name. One with no slash is matched against names at any depth. */
function matcherOf(given: string): (name: string, path: string) => boolean {
  // macOS and some archives store names decomposed.
  const plain = (text: string): string => text.normalize().toLowerCase();
  const pattern = plain(given.replaceAll(sep, '/')).replace(/^\.\//, '');
  const fitsGlob = picomatch(pattern, { dot: true });
  const fits = (text: string): boolean => text.includes(pattern) || fitsGlob(text);
  return pattern.includes('/') ? (_, path) => fits(plain(path)) : (name) => fits(plain(name));
}

/** Throws if the file is not searched. */
function linesWith(wanted: string, path: string, most: number): { line: number; text: string }[] {
  if (statSync(path).size > LARGEST_SEARCHED_BYTES) throw new RangeError('too large');
  const bytes = readFileSync(path, { flag: (constants.O_NOFOLLOW | constants.O_NONBLOCK) as never });
  if (!isUtf8(bytes) || bytes.includes(0)) throw new TypeError('not text');
  if (!bytes.includes(wanted)) return [];
  const found = [];
  for (const [index, line] of new TextDecoder()
    .decode(bytes)
    .split(/\r\n|\r|\n/)
    .entries()) {
    const at = line.indexOf(wanted);
    if (at < 0) continue;
    const around = line.slice(Math.max(0, at - AROUND_MATCH), at + wanted.length + AROUND_MATCH);
    if (found.push({ line: index + 1, text: around.replace(/\p{Cs}/gu, '') }) === most) break;
  }
  return found;
}
