/** Finds everyday words inside English words that the lexicon lacks and the stemmer leaves whole. */
import { getOrCreate } from '../support/collections.ts';
import { FUNCTION_WORDS } from './function-words.ts';
import type { Lexicon } from './lexicon.ts';
import { stemsOf } from './text.ts';

const MAX_PARTS = 3;
/** Shorter words turn up inside anything. */
const MIN_PART_LENGTH = 4;
/** More than any word's commonness, so that the fewest parts win. */
const COST_OF_PART = 1.2;
const FUNCTION_WORD_COMMONNESS = 0.6;

interface Split {
  parts: string[];
  cost: number;
}

/** Names are often written without gaps: "hackernews" gives the stems of "hacker" and "news". */
export function compoundSplitter(lexicon: Lexicon): (name: string) => string[] {
  const known = new Map<string, string[]>();
  const partsOf = (word: string): string[] =>
    getOrCreate(known, word, () => {
      const found = entryOf(word, lexicon) < 0 && split(word.toLowerCase(), MAX_PARTS, lexicon);
      return found ? found.parts.flatMap(stemsOf) : [];
    });
  return (name) => name.match(/[A-Z]?[a-z]{6,24}/g)?.flatMap(partsOf) ?? [];
}

/** "Cheapest" becomes "cheapest cheap", and "bigger" becomes "bigger big". */
export function withPlainAdjectives(text: string, lexicon: Lexicon): string {
  return text.replace(/\b([a-z]{3,12})(?:er|est)\b/g, (word, root: string) => {
    if (entryOf(word, lexicon) >= 0 || FUNCTION_WORDS.has(word)) return word;
    const spellings = [root, `${root}e`, root.replace(/(.)\1$/, '$1')];
    const plain = spellings.reduce((a, b) => (commonness(b, lexicon) > commonness(a, lexicon) ? b : a));
    return commonness(plain, lexicon) > 0 ? `${word} ${plain}` : word;
  });
}

/** The split into the fewest and commonest words, if there is one. */
function split(text: string, mostParts: number, lexicon: Lexicon): Split | undefined {
  if (!text) return { parts: [], cost: 0 };
  let best: Split | undefined;
  for (let length = mostParts > 1 ? 2 : text.length; length <= text.length; length++) {
    const part = text.slice(0, length);
    const worth = worthAsPart(part, mostParts < MAX_PARTS && length < text.length, lexicon);
    const rest = worth > 0 && split(text.slice(length), mostParts - 1, lexicon);
    if (!rest) continue;
    const cost = COST_OF_PART - worth + rest.cost;
    if (!best || cost < best.cost) best = { parts: [part, ...rest.parts], cost };
  }
  return best;
}

/** Two letters begin too many words by chance ("iframe"), so such a word counts only between two others. */
function worthAsPart(part: string, isInner: boolean, lexicon: Lexicon): number {
  if (FUNCTION_WORDS.has(part)) return isInner || part.length > 2 ? FUNCTION_WORD_COMMONNESS : 0;
  return part.length < MIN_PART_LENGTH ? 0 : commonness(part, lexicon);
}

function entryOf(word: string, lexicon: Lexicon): number {
  return lexicon.find(stemsOf(word)[0] ?? word);
}

function commonness(word: string, lexicon: Lexicon): number {
  return lexicon.commonness(entryOf(word, lexicon));
}
