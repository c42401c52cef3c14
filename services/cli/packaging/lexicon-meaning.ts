/** What the lexicon's sources share: a meaning is a set of weighted stems. */
import { runsOf, stemsOf } from '../../core/search/text.ts';
import { getOrCreate } from '../../core/support/collections.ts';

export type Meaning = Map<string, number>;
export type Meanings = Map<string, Meaning>;

/** Anything weaker is noise. */
export const LEAST_WEIGHT = 0.1;

export function stemsIn(text: string): string[] {
  const stems: string[] = [];
  for (const run of runsOf(text)) stems.push(...stemsOf(run));
  return stems;
}

export function meaningOf(meanings: Meanings, word: string): Meaning {
  return getOrCreate(meanings, word, () => new Map());
}

export function raise(meaning: Meaning, stem: string, weight: number): void {
  if (weight > (meaning.get(stem) ?? 0)) meaning.set(stem, weight);
}

/** The words of a label share its weight. Two words may also be a phrase, which gets all of it. */
export function addLabel(meaning: Meaning, label: string, weight: number): void {
  const stems = stemsIn(label);
  for (const stem of stems) raise(meaning, stem, weight / Math.sqrt(stems.length));
  if (stems.length === 2) raise(meaning, stems.join(' '), weight);
}

export interface Group {
  members: Meaning;
  trust: number;
}

/**
 * Links words that keep turning up in the same groups, by the cosine of their memberships, raised to the scale of
 * the other weights. `doubt` damps words that were seen only once or twice.
 */
export function associate(groups: Group[], doubt: number): Meanings {
  const shared: Meanings = new Map();
  for (const { members, trust } of groups) {
    for (const [from, fromWeight] of members) {
      const sums = meaningOf(shared, from);
      members.forEach((weight, to) => {
        sums.set(to, (sums.get(to) ?? 0) + trust * fromWeight * weight);
      });
    }
  }
  const norms = new Map(Array.from(shared, ([word, sums]) => [word, Math.sqrt((sums.get(word) as number) + doubt)]));
  for (const [from, sums] of shared) {
    const norm = norms.get(from) as number;
    sums.forEach((sum, to) => {
      sums.set(to, (sum / norm / (norms.get(to) as number)) ** 0.45);
    });
  }
  return shared;
}
