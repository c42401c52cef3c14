import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { freeSets, hitRate, ownCatalogue, publicSets } from '../../bench/search/data.ts';
import { Lexicon } from '../../services/core/search/lexicon.ts';
import { Ranker } from '../../services/core/search/ranker.ts';
import { hasShared, projectRoot } from '../support/shared.ts';

const lexicon = new Lexicon(readFileSync(join(projectRoot, 'dist/lexicon.bin')));

function finder(catalogue, isVisible = (_name) => true) {
  const documents = catalogue.flatMap(({ server, tools }) => tools.map((definition) => ({ server, definition })));
  const names = documents.map(({ server, definition }) => `${server}/${definition.name}`);
  const ranker = new Ranker(documents, lexicon);
  const visible = Uint8Array.from(names, (name) => Number(isVisible(name)));
  return (query, limit = 5) => ranker.rank(query, limit, visible).map((place) => names[place]);
}

const find = finder(ownCatalogue());

test.each([
  ['its own words', 'merge a pull request', 'forge/merge_pull_request'],
  ['its name', 'addToQueue', 'music/addToQueue'],
  ['a related word', 'is it going to rain tomorrow', 'travel/get_forecast'],
  ['a misspelling', 'the lyrucs', 'music/getLyrics'],
  ['Chinese, for an English tool', '查一下苏州天气', 'travel/get_forecast'],
  ['traditional characters', '設定鬧鐘', 'shouji/set_alarm'],
  ['English, for a Chinese tool', 'call a taxi', 'ditu/order_ride'],
  ['both languages at once', '执行sql', 'postgres/execute_sql'],
])('finds a tool first by %s', (_, query, tool) => expect(find(query)[0]).toBe(tool));

test('finds nothing for nothing', () => {
  for (const query of ['', 'the of', '🙂', 'zzqxv']) expect(find(query)).toEqual([]);
  expect(finder([])('weather')).toEqual([]);
});

test('a hidden tool is not found, and lends nothing to its neighbours', () => {
  const tools = [{ name: 'zzsecret' }, { name: 'other' }];
  expect(finder([{ server: 's', tools }])('zzsecret')).toEqual(['s/zzsecret', 's/other']);
  expect(finder([{ server: 's', tools }], (name) => name === 's/other')('zzsecret')).toEqual([]);
});

test('a shorter list of hits is the start of a longer one, whatever was asked before', () => {
  const queries = freeSets('tuning')[0].queries.map(({ query }) => query);
  const long = queries.map((query) => find(query, 30));
  for (const [place, query] of [...queries.entries()].reverse()) expect(find(query)).toEqual(long[place].slice(0, 5));
});

test('takes any definition and any query', () => {
  const odd = fc.jsonValue({ maxDepth: 3 });
  const inputSchema = fc.record({ properties: odd, items: odd, anyOf: odd, enum: odd, description: odd });
  const tool = fc.record({ name: fc.string(), title: odd, description: odd, annotations: odd, inputSchema });
  const property = fc.property(fc.array(tool, { maxLength: 3 }), fc.string({ unit: 'binary' }), (tools, query) => {
    expect(finder([{ server: 'server', tools }])(`server ${query}`)).toHaveLength(tools.length);
  });
  fc.assert(property, { seed: 6, numRuns: 150 });
});

describe('hit@5 does not fall', () => {
  test('on requests that were never tuned on', async () => {
    const [english, chinese] = freeSets('checking');
    expect(await hitRate(english, find)).toBeGreaterThan(70);
    expect(await hitRate(chinese, find)).toBeGreaterThan(78);
  });

  test.skipIf(!hasShared)('on the public sets', async () => {
    const floors = { 'live-step': 73, 'live-task': 72, 'ha-en': 84, 'ha-zh': 72 };
    const sets = publicSets();
    const findPublic = finder(sets[0].catalogue);
    for (const set of sets) expect(await hitRate(set, findPublic), set.name).toBeGreaterThan(floors[set.name]);
  });
});
