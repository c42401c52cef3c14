// Runs in a process of its own, so that the index is built cold. Arguments: the lexicon, and a file of tools and queries.
import { readFileSync } from 'node:fs';
import { Lexicon } from '../../services/core/search/lexicon.ts';
import { Pacer } from '../../services/core/search/pacer.ts';
import { Ranker } from '../../services/core/search/ranker.ts';
import type { ToolDocument } from '../../services/core/search/tool-text.ts';

const [lexiconFile = '', workFile = ''] = process.argv.slice(2);
const { documents, queries }: { documents: ToolDocument[]; queries: string[] } = JSON.parse(
  readFileSync(workFile, 'utf8'),
);
const visible = new Uint8Array(documents.length).fill(1);

async function probe(): Promise<void> {
  const started = performance.now();
  let resumed = started;
  let longestSlice = 0;
  const endSlice = (): void => {
    longestSlice = Math.max(longestSlice, performance.now() - resumed);
  };
  const pacer = new Pacer({
    monotonic: () => performance.now(),
    after(ms, task) {
      endSlice();
      const timer = setTimeout(() => {
        resumed = performance.now();
        task();
      }, ms);
      return () => clearTimeout(timer);
    },
  });
  const ranker = await Ranker.of(documents, new Lexicon(readFileSync(lexiconFile)), pacer);
  const buildMs = performance.now() - started;
  endSlice();

  // Each query is asked once, with no warm-up.
  const times = queries.map((query) => {
    const asked = performance.now();
    ranker.rank(query, 5, visible);
    return performance.now() - asked;
  });
  times.sort((a, b) => a - b);
  const at = (share: number): number | undefined => times[Math.floor(share * times.length)];
  console.log(
    JSON.stringify({ 'build ms': buildMs, 'longest slice ms': longestSlice, 'p50 ms': at(0.5), 'p95 ms': at(0.95) }),
  );
}

void probe();
