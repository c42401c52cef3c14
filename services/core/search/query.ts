/** Reads a request as a few concepts, each with the catalogue's words that may express it. */
import { isChinese } from './text.ts';
import type { ToolIndex } from './tool-index.ts';
import type { Match } from './vocabulary.ts';
import { wordsOf } from './words.ts';

export interface Concept {
  weight: number;
  /** Best first. */
  matches: Match[];
  /** Whether it says what the request is about, and so hints at a server. */
  topical: boolean;
}

const MAX_CONCEPTS = 64;

/** An address or a path is an argument: its kind says which tool is wanted, and its words mostly mislead. */
const ADDRESS = /https?:\/\/([\w.-]+)[!-~]*/g;
const FILE_PATH = /(?<![\w/\\])(?:~|\.{1,2}|[A-Z]:)?[/\\][\w./\\-]{1,255}\.(\w+)/g;

const QUESTION =
  /^\s*(what|which|who|when|where|how (much|many)|is|are|was|were|do|does|did|has|have)\b|[吗呢哪几啥谁]|什么|多少|是否|如何|怎么样|(.)[不没]\3/i;
/** A question asks for a tool that reads, though it names no verb. */
const READING = 'get check list state status 查询 获取';

export function conceptsOf(query: string, { lexicon, vocabulary, terms }: ToolIndex): Concept[] {
  const text = query.replace(ADDRESS, ' url $1 ').replace(FILE_PATH, ' file path $1 ').replace(/[%％]/g, ' percent ');
  const words = [...new Set(wordsOf(text, lexicon))].slice(0, MAX_CONCEPTS - 1);
  const concepts = words.map((word) => ({
    // The catalogue is too small to show which words are everyday ones.
    weight: (1 - 0.3 * lexicon.commonness(lexicon.find(word))) * reliability(word),
    matches: vocabulary.matches(word),
    topical: true,
  }));
  if (QUESTION.test(query)) {
    const matches = wordsOf(READING, lexicon)
      .flatMap((word) => terms.get(word) ?? [])
      .map((term) => ({ term, similarity: 1 }));
    concepts.push({ weight: 0.9, matches, topical: false });
  }
  return concepts.filter(({ matches }) => matches.length > 0);
}

function reliability(word: string): number {
  if (isChinese(word)) return word.length === 1 ? 0.6 : 1;
  // Numbers are arguments, and a phrase's words also count by themselves.
  return /^\d/.test(word) ? 0.2 : word.includes(' ') ? 0.5 : 1;
}
