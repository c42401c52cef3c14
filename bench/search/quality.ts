import type { Client } from '../../interfaces/node/connect.ts';
import { getOrCreate } from '../../services/core/support/collections.ts';
import { atLeast, type Outcome, type Scenario } from '../harness/report.ts';
import { freeSets, hitRate, publicSets, type Server } from './data.ts';
import { serve } from './gateway.ts';

const TARGETS: Record<string, number> = { 'live-step': 77, 'live-task': 72, 'ha-en': 75, 'ha-zh': 70 };

export const quality: Scenario = {
  name: 'quality',
  about: 'the percentage of requests with a right tool first, and among the first five',
  async measure(run) {
    const outcome: Outcome = { table: {}, targets: [] };
    const clients = new Map<number, Promise<{ full: Client }>>();
    for (const set of [...publicSets(), ...freeSets('tuning'), ...freeSets('checking')]) {
      const { full } = await getOrCreate(clients, set.catalogue.length, () => serve(run, set.catalogue));
      const hitsAt = (limit: number): Promise<number> =>
        hitRate(set, async (query) =>
          (await full.searchTools(query, limit)).map(({ server, tool }) => `${server}/${tool}`),
        );
      const baseline = await hitRate(set, plainBm25(set.catalogue));
      const row = {
        queries: set.queries.length,
        'BM25 hit@5': baseline,
        'hit@1': await hitsAt(1),
        'hit@5': await hitsAt(5),
      };
      outcome.table[set.name] = row;
      // Where no figure is set, the target is to halve the baseline's misses.
      const target = TARGETS[set.name] ?? Math.ceil(50 + baseline / 2);
      if (!set.name.startsWith('tuning')) outcome.targets.push(atLeast(`${set.name} hit@5`, row['hit@5'], target));
    }
    return outcome;
  },
};

/** Over names and descriptions, with k1 1.2, b 0.75, and runs of letters and digits as terms. */
function plainBm25(catalogue: Server[]): (query: string) => string[] {
  const split = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  const tools = catalogue.flatMap(({ server, tools }) =>
    tools.map(({ name, description }) => ({ name: `${server}/${name}`, terms: split(`${name} ${description ?? ''}`) })),
  );
  const meanLength = tools.reduce((sum, { terms }) => sum + terms.length, 0) / tools.length;
  return (query) => {
    const scores = new Map<string, number>();
    for (const term of split(query)) {
      const holders = tools.filter(({ terms }) => terms.includes(term));
      const rarity = Math.log(1 + (tools.length - holders.length + 0.5) / (holders.length + 0.5));
      for (const { name, terms } of holders) {
        const count = terms.filter((other) => other === term).length;
        const weight = count / (count + 1.2 * (0.25 + (0.75 * terms.length) / meanLength));
        scores.set(name, (scores.get(name) ?? 0) + rarity * weight);
      }
    }
    return [...scores]
      .sort((a, b) => b[1] - a[1])
      .slice(0, 5)
      .map(([name]) => name);
  };
}
