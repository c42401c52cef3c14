import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { interleave, type Row, type Table } from '../harness/compare.ts';
import { atMost, figure, type Scenario } from '../harness/report.ts';
import { residentMb } from '../harness/run.ts';
import { catalogueOf, publicSets } from './data.ts';
import { serve } from './gateway.ts';

const LEXICON = join(import.meta.dirname, '../../dist/lexicon.bin');
const allQueries = (): string[] => publicSets().flatMap(({ queries }) => queries.map(({ query }) => query));

export const speed: Scenario = {
  name: 'speed',
  about:
    'loading the lexicon and building the index in a new process, then each public query once; medians of 5 at 2,000',
  async measure(run) {
    const [probe, work] = ['probe.cjs', 'work.json'].map((name) => join(run.folder(), name)) as [string, string];
    buildSync({
      entryPoints: [join(import.meta.dirname, 'speed-probe.ts')],
      bundle: true,
      platform: 'node',
      outfile: probe,
    });
    const table: Table = {};
    for (const size of [2000, 20_000]) {
      const documents = catalogueOf(size).flatMap(({ server, tools }) =>
        tools.map((definition) => ({ server, definition })),
      );
      writeFileSync(work, JSON.stringify({ documents, queries: allQueries() }));
      const modes = { [`${size} tools`]: [], [`${size} tools --jitless`]: ['--jitless'] };
      const probeWith = async (flags: string[]): Promise<Row> =>
        JSON.parse(String(execFileSync(process.execPath, [...flags, probe, LEXICON, work], { stdio: 'pipe' })));
      Object.assign(table, await interleave(size === 2000 ? 5 : 1, modes, probeWith));
    }
    const growth = (name: string): number => figure(table, '20000 tools', name) / figure(table, '2000 tools', name);
    return {
      table,
      targets: [
        atMost('index of 2,000 tools, ms', figure(table, '2000 tools', 'build ms'), 150),
        atMost('query p95, ms', figure(table, '2000 tools', 'p95 ms'), 1),
        atMost('query p95 without a JIT, ms', figure(table, '2000 tools --jitless', 'p95 ms'), 5),
        atMost('index, growth for ten times the tools', growth('build ms'), 10),
        atMost('query p95, growth for ten times the tools', growth('p95 ms'), 10),
      ],
    };
  },
};

export const memory: Scenario = {
  name: 'memory',
  about: "the daemon's resident memory with 2,000 tools, around its first search and a hundred more",
  async measure(run) {
    const { pid, full } = await serve(run, catalogueOf(2000));
    const before = residentMb(pid);
    await full.searchTools('is it going to rain tomorrow');
    const first = residentMb(pid);
    for (const query of allQueries().slice(0, 100)) await full.searchTools(query);
    const later = residentMb(pid);
    return {
      table: { MB: { before, first, later } },
      targets: [atMost('added by search, MB', Math.max(first, later) - before, 25)],
    };
  },
};
