// Runs in a process of its own, so that the index is built cold. Arguments: the lexicon, and a file of tools and queries.
import { readFileSync } from 'node:fs';
import { Lexicon } from '../../services/core/search/lexicon.ts';
import { Ranker } from '../../services/core/search/ranker.ts';
import type { ToolDocument } from '../../services/core/search/tool-text.ts';

const [lexiconFile = '', workFile = ''] = process.argv.slice(2);
const { documents, queries }: { documents: ToolDocument[]; queries: string[] } = JSON.parse(
  readFileSync(workFile, 'utf8'),
);
const visible = new Uint8Array(documents.length).fill(1);

const started = performance.now();
const ranker = new Ranker(documents, new Lexicon(readFileSync(lexiconFile)));
const buildMs = performance.now() - started;

// Each query is asked once, with no warm-up.
const times = queries.map((query) => {
  const asked = performance.now();
  ranker.rank(query, 5, visible);
  return performance.now() - asked;
});
times.sort((a, b) => a - b);
const at = (share: number): number | undefined => times[Math.floor(share * times.length)];
console.log(JSON.stringify({ 'build ms': buildMs, 'p50 ms': at(0.5), 'p95 ms': at(0.95) }));
