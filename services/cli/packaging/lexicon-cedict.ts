/**
 * Chinese meanings from CC-CEDICT: each word leads to the English that glosses it. The same glosses give English
 * synonyms, since words that gloss one Chinese word tend to mean the same.
 */
import { readFileSync } from 'node:fs';
import { MAX_CHINESE_WORD } from '../../core/search/words.ts';
import { addLabel, associate, type Group, type Meanings, meaningOf, raise, stemsIn } from './lexicon-meaning.ts';

type Row = [traditional: string, simplified: string, pinyin: string, senses: string | string[]];

const NOT_A_MEANING =
  /^(surname|(\w+ )?variant of|see |used in|CL:|(Taiwan|also) pr\.)|\((archaic|old|literary|dialect|classical)\)/;
const NOTE = /\([^)]*\)/g;
const MARKUP =
  /\[[^\]]*\]|[\u3040-\u9fff]+|\b(abbr|lit|fig|e\.g|esp|coll|usu)\.|\b(bound form|classifier|loanword|idiom|Tw)\b/g;

/** Meanings are by simplified spelling. */
export function readCedict(file: string): { meanings: Meanings; simplifiedOf: Map<string, string> } {
  // The file is one JSON value behind an `export`, and parses far faster than it compiles.
  const source = readFileSync(file, 'utf8');
  const rows: Row[] = JSON.parse(source.slice(source.indexOf('{'))).all;
  const meanings: Meanings = new Map();
  const simplifiedOf = new Map<string, string>();
  for (const [traditional, simplified, , senses] of rows) {
    if (simplified.length > MAX_CHINESE_WORD || !/^[\u3400-\u9fff]+$/.test(simplified)) continue;
    if (traditional !== simplified) simplifiedOf.set(traditional, simplified);
    const meaning = meaningOf(meanings, simplified);
    let rank = 0;
    for (const sense of typeof senses === 'string' ? [senses] : senses) {
      if (NOT_A_MEANING.test(sense)) continue;
      // Earlier senses are the commoner ones, and a note in brackets only hints.
      const weight = 1 / (1 + 0.12 * rank++);
      const text = sense.replace(MARKUP, '');
      for (const gloss of text.replace(NOTE, '').split(/[;,]/)) addLabel(meaning, gloss, weight);
      for (const note of text.match(NOTE) ?? []) for (const stem of stemsIn(note)) raise(meaning, stem, weight * 0.3);
    }
  }
  return { meanings, simplifiedOf };
}

export function pivotMeanings(chinese: Meanings, commonness: (word: string) => number): Meanings {
  const groups: Group[] = [];
  for (const [word, meaning] of chinese) {
    // A single character has too many unrelated senses.
    if (word.length === 1) continue;
    const members = new Map<string, number>();
    for (const [stem, weight] of meaning) if (weight >= 0.4) members.set(stem, weight * weight);
    groups.push({ members, trust: 0.1 + commonness(word) });
  }
  return associate(groups, 0.3);
}
