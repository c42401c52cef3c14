/** An inverted index of one catalogue, with BM25F's weights worked out in advance. It never changes once built. */
import { getOrCreate } from '../support/collections.ts';
import type { Lexicon } from './lexicon.ts';
import { invert, type Postings } from './postings.ts';
import { type ToolDocument, type ToolText, textOf } from './tool-text.ts';
import { Vocabulary } from './vocabulary.ts';
import { wordsOf } from './words.ts';

const FIELD_WEIGHTS: Record<keyof ToolText, number> = {
  name: 2,
  server: 5,
  summary: 4,
  details: 0.2,
  parameters: 2,
  parameterNotes: 0.8,
};
const FIELDS = Object.keys(FIELD_WEIGHTS) as (keyof ToolText)[];
/** BM25's k1 and b. */
const SATURATION = 1.5;
const LENGTH_PENALTY = 0.8;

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

/** The distinct terms of every field of every tool, end to end. Field `f` of tool `t` is stretch `t * FIELDS.length + f`. */
interface Analysis {
  terms: Map<string, number>;
  occurrences: number[];
  stretchStarts: Int32Array;
}

export function buildIndex(documents: readonly ToolDocument[], lexicon: Lexicon): ToolIndex {
  const analysis = analyse(documents, lexicon);
  const { terms } = analysis;
  const text = indexText(analysis, documents.length);
  const rarityOf = (term: number): number =>
    rarity((text.starts[term + 1] as number) - (text.starts[term] as number), documents.length);
  const names = invert(terms.size, (post) => {
    for (let tool = 0; tool < documents.length; tool++) {
      const name = termsIn(analysis, tool, FIELDS.indexOf('name'));
      const total = name.reduce((sum, term) => sum + rarityOf(term), 0);
      for (const term of name) post(term, tool, rarityOf(term) / total);
    }
  });
  const servers = new Map<string, number>();
  const serverOf = Int32Array.from(documents, ({ server }) => getOrCreate(servers, server, () => servers.size));
  return { lexicon, vocabulary: new Vocabulary(terms, lexicon), terms, text, names, serverOf, servers: servers.size };
}

/** BM25's inverse document frequency. */
export function rarity(holders: number, total: number): number {
  return Math.log(1 + (total - holders + 0.5) / (holders + 0.5));
}

function analyse(documents: readonly ToolDocument[], lexicon: Lexicon): Analysis {
  const terms = new Map<string, number>();
  const nextTerm = (): number => terms.size;
  const occurrences: number[] = [];
  const stretchStarts = new Int32Array(documents.length * FIELDS.length + 1);
  const lastStretchOf: number[] = [];
  let stretch = 0;
  for (const document of documents) {
    const text = textOf(document);
    for (const field of FIELDS) {
      for (const word of wordsOf(text[field], lexicon)) {
        const term = getOrCreate(terms, word, nextTerm);
        if (lastStretchOf[term] !== stretch) occurrences.push(term);
        lastStretchOf[term] = stretch;
      }
      stretchStarts[++stretch] = occurrences.length;
    }
  }
  return { terms, occurrences, stretchStarts };
}

function termsIn({ occurrences, stretchStarts }: Analysis, tool: number, field: number): number[] {
  const stretch = tool * FIELDS.length + field;
  return occurrences.slice(stretchStarts[stretch], stretchStarts[stretch + 1]);
}

function indexText(analysis: Analysis, tools: number): Postings {
  const usualLengths = FIELDS.map((_, field) => {
    const lengths = Array.from({ length: tools }, (_, tool) => termsIn(analysis, tool, field).length).filter(Boolean);
    return lengths.reduce((sum, length) => sum + length, 0) / lengths.length;
  });
  const frequencies = new Float32Array(analysis.terms.size);
  return invert(analysis.terms.size, (post) => {
    for (let tool = 0; tool < tools; tool++) {
      const held: number[] = [];
      for (const [field, name] of FIELDS.entries()) {
        const terms = termsIn(analysis, tool, field);
        const penalty = LENGTH_PENALTY * (terms.length / (usualLengths[field] as number) - 1);
        const weight = FIELD_WEIGHTS[name] / (1 + penalty);
        for (const term of terms) {
          if (frequencies[term] === 0) held.push(term);
          frequencies[term] = (frequencies[term] as number) + weight;
        }
      }
      for (const term of held) {
        post(term, tool, (frequencies[term] as number) / ((frequencies[term] as number) + SATURATION));
        frequencies[term] = 0;
      }
    }
  });
}
