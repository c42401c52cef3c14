/** Merges what WordNet, CC-CEDICT and icon tags say about each word into the table that search reads. */
import ranked from 'gpt-tokenizer/bpeRanks/o200k_base';
import { encodeLexicon, type LexiconEntry } from '../../core/search/lexicon.ts';
import { isChinese, stemsOf } from '../../core/search/text.ts';
import { pivotMeanings, readCedict } from './lexicon-cedict.ts';
import { LEAST_WEIGHT, type Meaning, type Meanings, meaningOf } from './lexicon-meaning.ts';
import { tagMeanings } from './lexicon-tags.ts';
import { wordNetMeanings } from './lexicon-wordnet.ts';

const MAX_LINKS = 32;
/** Words that are in no everyday use are most of the table, and are seldom asked for. */
const MAX_LINKS_OF_RARE_WORD = 16;

export interface Sources {
  wordNet: string;
  cedict: string;
  icons: string;
}

export function deriveLexicon(sources: Sources): Uint8Array {
  const common = commonWords();
  const commonness = (word: string): number => common.get(word) ?? 0;
  const { meanings: chinese, simplifiedOf } = readCedict(sources.cedict);
  const pivots = pivotMeanings(chinese, commonness);
  const tags = tagMeanings(sources.icons);
  const english = wordNetMeanings(sources.wordNet, (word) => common.has(word) || pivots.has(word) || tags.has(word));
  merge(english, pivots);
  merge(english, tags);
  for (const meaning of chinese.values()) weighGlosses(meaning);

  const table = new Map<string, LexiconEntry>();
  for (const [word, meaning] of [...english, ...chinese]) {
    const links = [...meaning].filter(([stem, weight]) => weight >= LEAST_WEIGHT && stem !== word && english.has(stem));
    const most = common.has(word) || tags.has(word) ? MAX_LINKS : MAX_LINKS_OF_RARE_WORD;
    table.set(word, { commonness: commonness(word), links: links.sort((a, b) => b[1] - a[1]).slice(0, most) });
  }
  for (const [traditional, simplified] of simplifiedOf) {
    if (!table.has(traditional)) table.set(traditional, table.get(simplified) as LexiconEntry);
  }
  return encodeLexicon(table);
}

/** Sources that agree add up like independent chances. Only WordNet may say that two words are a phrase. */
function merge(english: Meanings, source: Meanings): void {
  for (const [word, related] of source) {
    if (/^\d/.test(word) || (word.includes(' ') && !english.has(word))) continue;
    const meaning = meaningOf(english, word);
    related.forEach((weight, stem) => {
      if (weight >= LEAST_WEIGHT) meaning.set(stem, 1 - (1 - (meaning.get(stem) ?? 0)) * (1 - weight));
    });
  }
}

/** A word with many translations is less sure of each. */
function weighGlosses(meaning: Meaning): void {
  const spread = Math.sqrt(Math.hypot(...meaning.values()));
  for (const [stem, weight] of meaning) meaning.set(stem, Math.min(1, weight / spread));
}

/** A tokenizer's vocabulary is ordered by frequency, in both languages and in the kind of text that models read. */
function commonWords(): Map<string, number> {
  const common = new Map<string, number>();
  for (const [rank, token] of ranked.entries()) {
    if (typeof token !== 'string' || !/^( [a-z]+|[\u3400-\u9fff]+)$/.test(token)) continue;
    const word = isChinese(token) ? token : stemsOf(token.slice(1))[0];
    if (word && !common.has(word)) common.set(word, Math.min(1, Math.log((2 * ranked.length) / rank) / 6));
  }
  return common;
}
