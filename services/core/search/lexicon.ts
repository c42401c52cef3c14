/**
 * What words mean, as far as search needs to know: each English stem, English phrase and Chinese word leads to a few
 * weighted English stems. The table is read where it lies, so loading it parses nothing and costs only its bytes.
 *
 * Layout, in 32-bit words: version, entry count, link count; the entries' hashes, ascending; where each entry's
 * links start, and where the last ends; the links. A link is a stem's entry number, shifted past its weight's byte.
 * Last comes one byte per entry for its commonness. Words are known only by their hashes.
 */

export const LEXICON_VERSION = 1;
const HEADER_WORDS = 3;

export interface LexiconEntry {
  /** From 0 for a rare word to 1 for the commonest. */
  commonness: number;
  /** Weights from 0 to 1. Every stem has an entry of its own. */
  meaning: ReadonlyMap<string, number>;
}

export class Lexicon {
  readonly #hashes: Int32Array;
  readonly #starts: Int32Array;
  readonly #links: Int32Array;
  readonly #commonness: Uint8Array;

  constructor(bytes: Uint8Array) {
    const words = new Int32Array(bytes.buffer, bytes.byteOffset, bytes.length >> 2);
    const [version, entries = 0, links = 0] = words;
    const end = HEADER_WORDS + 2 * entries + 1 + links;
    if (version !== LEXICON_VERSION || bytes.length !== end * 4 + entries) {
      throw new Error(`This is not a whole lexicon of version ${LEXICON_VERSION}.`);
    }
    this.#hashes = words.subarray(HEADER_WORDS, HEADER_WORDS + entries);
    this.#starts = words.subarray(HEADER_WORDS + entries, end - links);
    this.#links = words.subarray(end - links, end);
    this.#commonness = bytes.subarray(end * 4);
  }

  /** The word's entry number, or -1. */
  find(word: string): number {
    const hashes = this.#hashes;
    const wanted = hash(word);
    let low = 0;
    let high = hashes.length;
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((hashes[middle] as number) < wanted) low = middle + 1;
      else high = middle;
    }
    return hashes[low] === wanted ? low : -1;
  }

  commonness(entry: number): number {
    return (this.#commonness[entry] ?? 0) / 255;
  }

  /** Visits the entries that make up this one's meaning, strongest first. */
  forEachLink(entry: number, visit: (entry: number, weight: number) => void): void {
    const end = this.#starts[entry + 1] as number;
    for (let at = this.#starts[entry] as number; at < end; at++) {
      const link = this.#links[at] as number;
      visit(link >> 8, (link & 255) / 255);
    }
  }
}

export function encodeLexicon(table: ReadonlyMap<string, LexiconEntry>): Uint8Array {
  // Of the few words whose hashes collide, the commoner one keeps the entry.
  const byHash = new Map<number, LexiconEntry>();
  for (const [word, entry] of table) {
    if (entry.commonness > (byHash.get(hash(word))?.commonness ?? -1)) byHash.set(hash(word), entry);
  }
  const hashes = Int32Array.from(byHash.keys()).sort();
  const numbers = new Map(Array.from(hashes, (value, number) => [value, number]));
  const starts = [0];
  const links: number[] = [];
  const commonness: number[] = [];
  for (const value of hashes) {
    const entry = byHash.get(value) as LexiconEntry;
    for (const [stem, weight] of entry.meaning) {
      links.push(((numbers.get(hash(stem)) as number) << 8) | Math.round(weight * 255));
    }
    starts.push(links.length);
    commonness.push(Math.round(entry.commonness * 255));
  }
  const words = Int32Array.from([LEXICON_VERSION, hashes.length, links.length].concat([...hashes], starts, links));
  const bytes = new Uint8Array(words.byteLength + commonness.length);
  bytes.set(new Uint8Array(words.buffer));
  bytes.set(commonness, words.byteLength);
  return bytes;
}

/** FNV-1a over UTF-16 code units, with a shift that spreads the wide Chinese ones. */
function hash(word: string): number {
  let value = 0x811c9dc5 | 0;
  for (let at = 0; at < word.length; at++) {
    value = Math.imul(value ^ word.charCodeAt(at), 0x01000193);
    value ^= value >>> 15;
  }
  return value;
}
