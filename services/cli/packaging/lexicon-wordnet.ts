/** English meanings from WordNet: each word leads to its synonyms, its neighbours and the words that define it. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { getOrCreate } from '../../core/support/collections.ts';
import { LEAST_WEIGHT, type Meaning, type Meanings, meaningOf, raise, stemsIn } from './lexicon-meaning.ts';

interface Synset {
  /** Its own words: its lemmas and its definition. */
  words: [stem: string, weight: number][];
  pointers: [weight: number, synset: string][];
}

/** How much of a synset's meaning each kind of pointer carries. The kinds left out mislead more than they help. */
const POINTER_WEIGHTS: Record<string, number> = {
  '@': 0.65, // a more general word
  '@i': 0.65, // what a name is an instance of
  '+': 0.7, // the same root in another part of speech
  '\\': 0.7, // the noun that an adjective pertains to
  '=': 0.7, // the quality that an adjective grades
  '&': 0.5, // a similar adjective
  $: 0.5, // a similar verb
  ';c': 0.5, // the field that it is used in
  '#p': 0.5, // the whole that it is part of
};
/** A synonym is not quite the word itself. */
const SYNONYM_WEIGHT = 0.7;
const POINTERS_FOLLOWED = 2;
const FILES = { n: 'noun', v: 'verb', a: 'adj', r: 'adv' };
/** A sense key gives the part of speech as a digit; 5 is a second kind of adjective. */
const PART_OF_DIGIT = ' nvara';

export function wordNetMeanings(folder: string, isWanted: (word: string) => boolean): Meanings {
  const read = (file: string): string => readFileSync(join(folder, file), 'latin1');
  const data = new Map(Object.entries(FILES).map(([part, file]) => [part, read(`data.${file}`)]));
  const rarity = rarities([...data.values()]);
  const synsets = new Map<string, Synset>();
  // A synset is named by its part of speech and the offset of its line.
  const synsetAt = (id: string): Synset =>
    getOrCreate(synsets, id, () => {
      const text = data.get(id.charAt(0)) as string;
      const start = Number(id.slice(1));
      return parseSynset(text.slice(start, text.indexOf('\n', start)), rarity);
    });

  const meanings: Meanings = new Map();
  for (const [word, senses] of sensesByWord(read('index.sense'), isWanted)) {
    const meaning = meaningOf(meanings, word);
    const sense: Meaning = new Map();
    const add = (id: string, weight: number, steps: number): void => {
      if (weight < LEAST_WEIGHT) return;
      const { words, pointers } = synsetAt(id);
      for (const [stem, share] of words) if (weight * share >= LEAST_WEIGHT) raise(sense, stem, weight * share);
      if (steps > 0) for (const [share, next] of pointers) add(next, weight * share, steps - 1);
    };
    const likelihoods = [...senses.values()];
    const top = Math.max(...likelihoods);
    // The more senses a word has, the less it says for any one of them.
    const focus = (top / likelihoods.reduce((sum, value) => sum + value)) ** 0.2;
    for (const [id, likelihood] of senses) {
      add(id, (SYNONYM_WEIGHT * focus * likelihood) / top, POINTERS_FOLLOWED);
      // What several senses share is closer to the word's core.
      for (const [stem, weight] of sense) meaning.set(stem, Math.min(0.9, Math.hypot(weight, meaning.get(stem) ?? 0)));
      sense.clear();
    }
  }
  return meanings;
}

function parseSynset(line: string, rarity: (stem: string) => number): Synset {
  const fields = line.slice(0, line.indexOf(' | ')).split(' ');
  const lemmas = Number.parseInt(fields[3] as string, 16);
  const words: Synset['words'] = definitionOf(line).map((stem) => [stem, rarity(stem)]);
  for (let place = 0; place < lemmas; place++) {
    const stems = stemsOfLemma(fields[4 + 2 * place] as string);
    const weight = 1 / (1 + 0.15 * place);
    words.push([stems.join(' '), weight]);
    if (stems.length > 1) for (const stem of stems) words.push([stem, weight * 0.6 * rarity(stem)]);
  }
  const pointers: Synset['pointers'] = [];
  const first = 5 + 2 * lemmas;
  for (let at = first; at < first + 4 * Number(fields[first - 1]); at += 4) {
    const weight = POINTER_WEIGHTS[fields[at] as string];
    if (weight) pointers.push([weight, `${fields[at + 2]}${fields[at + 1]}`]);
  }
  return { words, pointers };
}

/** The gloss without its example sentences. */
function definitionOf(line: string): string[] {
  return stemsIn(/ \| ([^"]*)/.exec(line)?.[1] ?? '');
}

function stemsOfLemma(lemma: string): string[] {
  return stemsIn(lemma.replace(/\(.*/, '').toLowerCase());
}

/** For each word, how likely each of its synsets is: by its count in a tagged corpus, and by WordNet's own order. */
function sensesByWord(index: string, isWanted: (word: string) => boolean): Map<string, Meaning> {
  const senses = new Map<string, Meaning>();
  for (const [, lemma = '', digit, offset, rank, count] of index.matchAll(
    /^([a-z]+(?:[_-][a-z]+)?)%(\d)\S+ (\d+) (\d+) (\d+)/gm,
  )) {
    const word = stemsOfLemma(lemma).join(' ');
    // "Go for" is not "go": a lemma that lost a function word is no longer that word.
    if (word.includes(' ') !== /[_-]/.test(lemma) || !isWanted(word)) continue;
    const likelihood = Math.sqrt((Number(count) + 1) / Number(rank));
    raise(meaningOf(senses, word), `${PART_OF_DIGIT[Number(digit)]}${offset}`, likelihood);
  }
  return senses;
}

/** From 0 to 1: a word that defines thousands of others, such as "used", says little about any of them. */
function rarities(files: string[]): (stem: string) => number {
  const counts = new Map<string, number>();
  const sample = files.flatMap((text) => text.split('\n').filter((_, number) => number % 10 === 0));
  for (const stem of sample.flatMap(definitionOf)) counts.set(stem, (counts.get(stem) ?? 0) + 1);
  return (stem) => 1 / (1 + (counts.get(stem) ?? 0) / 150);
}
