/** The catalogues and labelled queries that search is measured on. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { hasShared, sharedPath } from '../../test/support/shared.ts';

export interface Server {
  server: string;
  tools: { name: string; description?: string; inputSchema: Record<string, unknown> }[];
}

export interface QuerySet {
  name: string;
  catalogue: Server[];
  /** A right answer is `server/tool`, or `server/*` for any of a server's tools. */
  queries: { query: string; gold: string[] }[];
}

const own = (file: string): string => readFileSync(join(import.meta.dirname, 'data', file), 'utf8');
const shared = (file: string): string => readFileSync(sharedPath('data/tool-search', file), 'utf8');

export function publicCatalogue(): Server[] {
  return JSON.parse(shared('catalog.json'));
}

export function ownCatalogue(): Server[] {
  const servers: Record<string, Record<string, string>> = parse(own('catalogue.yaml'));
  return Object.entries(servers).map(([server, tools]) => ({
    server,
    tools: Object.entries(tools).map(([signature, description]) => {
      const [name = '', ...parameters] = signature.match(/[\w-]+/g) ?? [];
      const properties = Object.fromEntries(parameters.map((parameter) => [parameter, { type: 'string' }]));
      return { name, description, inputSchema: { type: 'object', properties } };
    }),
  }));
}

export function publicSets(): QuerySet[] {
  const catalogue = publicCatalogue();
  const lines = shared('queries.jsonl').trim().split('\n');
  const queries: { query: string; gold: string[]; set: string }[] = lines.map((line) => JSON.parse(line));
  return ['live-step', 'live-task', 'ha-en', 'ha-zh'].map((name) => ({
    name,
    catalogue,
    queries: queries.filter(({ set }) => set === name),
  }));
}

/** The model-labelled queries: for each catalogue at hand, one English set and one Chinese. */
export function freeSets(half: 'tuning' | 'checking'): QuerySet[] {
  const catalogues = { own: ownCatalogue(), ...(hasShared && { public: publicCatalogue() }) };
  return Object.entries(catalogues).flatMap(([kind, catalogue]) => {
    const [, ...rows] = own(`${kind}-${half}.tsv`).trim().split('\n');
    const cells = rows.map((row) => row.split('\t'));
    return ['en', 'zh'].map((language, column) => ({
      name: `${half} ${kind}-${language}`,
      catalogue,
      queries: cells.map(([gold = '', ...queries]) => ({ query: queries[column] ?? '', gold: gold.split(',') })),
    }));
  });
}

/** The public catalogue over and over, each further tool with words of its own, so that the vocabulary grows too. */
export function catalogueOf(size: number): Server[] {
  const servers: Server[] = [];
  const original = publicCatalogue();
  const madeUp = (number: number): string =>
    number.toString(26).replace(/\d/g, (digit) => 'qrstuvwxyz'.charAt(Number(digit)));
  for (let count = 0, turn = 0; count < size; turn++) {
    const { server, tools } = original[turn % original.length] as Server;
    const copies = tools.slice(0, size - count).map((tool) => {
      const number = count++;
      return { ...tool, description: `${tool.description ?? ''} For zq${madeUp(number)} and ${madeUp(number)}xk.` };
    });
    servers.push({ server: turn < original.length ? server : `${server}-${turn}`, tools: copies });
  }
  return servers;
}

/** The percentage of a set's queries with a right tool among those found. `find` gives `server/tool` names. */
export async function hitRate(set: QuerySet, find: (query: string) => string[] | Promise<string[]>): Promise<number> {
  let hits = 0;
  for (const { query, gold } of set.queries) {
    if ((await find(query)).some((name) => gold.includes(name) || gold.includes(name.replace(/\/.*/, '/*')))) hits++;
  }
  return (100 * hits) / set.queries.length;
}
