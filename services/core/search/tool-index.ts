/** An inverted index of one catalogue, with BM25F's weights worked out in advance. It never changes once built. */
import { getOrCreate } from '../support/collections.ts';
import type { Lexicon } from './lexicon.ts';
import { type ToolDocument, type ToolText, textOf } from './tool-text.ts';
import { Vocabulary } from './vocabulary.ts';
import { wordsOf } from './words.ts';

const FIELD_WEIGHTS: Record<keyof ToolText, number> = {
  name: 2,
  server: 3,
  summary: 3,
  details: 0.2,
  parameters: 1,
  parameterNotes: 0.8,
};
const FIELDS = Object.keys(FIELD_WEIGHTS) as (keyof ToolText)[];
/** BM25's k1 and b. */
const SATURATION = 1;
const LENGTH_PENALTY = 0.4;

/** For each term, the tools that have it and a weight for each. Term `t` runs from `starts[t]` to `starts[t + 1]`. */
export interface Postings {
  readonly starts: Int32Array;
  readonly tools: Int32Array;
  readonly weights: Float32Array;
}

export interface ToolIndex {
  readonly lexicon: Lexicon;
  readonly vocabulary: Vocabulary;
  readonly terms: ReadonlyMap<string, number>;
  /** How strongly each tool is about the term, from 0 to 1. */
  readonly text: Postings;
  /** The term's share of each tool's name. */
  readonly names: Postings;
  readonly serverOf: Int32Array;
  readonly servers: number;
}

export function buildIndex(documents: readonly ToolDocument[], lexicon: Lexicon): ToolIndex {
  const terms = new Map<string, number>();
  const next = (): number => terms.size;
  const analysed = documents.map((document) => {
    const text = textOf(document);
    return FIELDS.map((field) => [
      ...new Set(wordsOf(text[field], lexicon).map((word) => getOrCreate(terms, word, next))),
    ]);
  });
  const usualLengths = FIELDS.map((_, field) => meanOfPositive(analysed.map((fields) => fields[field]?.length ?? 0)));

  const frequencies = new Float32Array(terms.size);
  const text = invert(
    terms.size,
    analysed.map((fields) => {
      const held: number[] = [];
      fields.forEach((fieldTerms, field) => {
        const relativeLength = fieldTerms.length / (usualLengths[field] as number);
        const weight =
          FIELD_WEIGHTS[FIELDS[field] as keyof ToolText] / (1 - LENGTH_PENALTY + LENGTH_PENALTY * relativeLength);
        for (const term of fieldTerms) {
          if (frequencies[term] === 0) held.push(term);
          frequencies[term] = (frequencies[term] as number) + weight;
        }
      });
      const weights = held.map((term) => (frequencies[term] as number) / ((frequencies[term] as number) + SATURATION));
      for (const term of held) frequencies[term] = 0;
      return { terms: held, weights };
    }),
  );
  const names = invert(
    terms.size,
    analysed.map(([name = []]) => {
      const rarities = name.map((term) =>
        rarity((text.starts[term + 1] as number) - (text.starts[term] as number), documents.length),
      );
      const total = rarities.reduce((sum, value) => sum + value, 0);
      return { terms: name, weights: rarities.map((value) => value / total) };
    }),
  );

  const servers = new Map<string, number>();
  const serverOf = Int32Array.from(documents, ({ server }) => getOrCreate(servers, server, () => servers.size));
  return { lexicon, vocabulary: new Vocabulary(terms, lexicon), terms, text, names, serverOf, servers: servers.size };
}

/** BM25's inverse document frequency. */
export function rarity(holders: number, total: number): number {
  return Math.log(1 + (total - holders + 0.5) / (holders + 0.5));
}

function invert(termCount: number, rows: { terms: number[]; weights: number[] }[]): Postings {
  const starts = new Int32Array(termCount + 1);
  for (const row of rows) for (const term of row.terms) starts[term] = (starts[term] as number) + 1;
  for (let term = 1; term <= termCount; term++) starts[term] = (starts[term] as number) + (starts[term - 1] as number);
  const tools = new Int32Array(starts[termCount] as number);
  const weights = new Float32Array(tools.length);
  // Each term's run is filled from its end, which leaves `starts` at its start.
  rows.forEach((row, tool) => {
    row.terms.forEach((term, place) => {
      const at = (starts[term] as number) - 1;
      starts[term] = at;
      tools[at] = tool;
      weights[at] = row.weights[place] as number;
    });
  });
  return { starts, tools, weights };
}

function meanOfPositive(values: number[]): number {
  const positive = values.filter((value) => value > 0);
  return positive.reduce((sum, value) => sum + value, 0) / positive.length;
}
