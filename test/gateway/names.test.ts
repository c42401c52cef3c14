// Names are stable, unique and accepted by every client, and each still reaches what it names.
import { expect, test } from 'vitest';
import { textOf } from '../support/client.ts';
import { startDaemon } from '../support/daemon.ts';
import { until } from '../support/wait.ts';
import { CLIENT_ERAS, gatewayTo, gatewayToAll } from './setup.ts';

const SAFE = /^[A-Za-z][A-Za-z0-9_-]{0,47}$/;

/** Tools that answer with the server's label and the name by which they were called. */
const offering = (label, ...names) => ({
  label,
  tools: names.map((name) => ({ name, run: ({ script, params }) => `${script.label}:${params.name}` })),
});

/** What each listed name reaches. */
async function routes(client) {
  const names = await client.toolNames();
  expect(new Set(names).size).toBe(names.length);
  return Object.fromEntries(await Promise.all(names.map(async (name) => [name, textOf(await client.call(name))])));
}

test('two servers offering one tool get a name each, in the same order after a restart', async () => {
  const { daemon } = await gatewayToAll({ a: offering('a', 'search', 'get'), b: offering('b', 'search') });
  const before = await routes(await daemon.connect());
  expect(before).toEqual({ a__search: 'a:search', a__get: 'a:get', b__search: 'b:search' });
  await daemon.stop();
  const again = await startDaemon(undefined, { home: daemon.home, configFile: daemon.configFile });
  expect(Object.entries(await routes(await again.connect()))).toEqual(Object.entries(before));
});

test('a double underscore in a server or tool name routes by table', async () => {
  const { daemon } = await gatewayToAll({ a: offering('a', 'b__c'), a__b: offering('a__b', 'c') });
  expect(Object.values(await routes(await daemon.connect())).sort()).toEqual(['a:b__c', 'a__b:c']);
});

test.each(CLIENT_ERAS)(
  'awkward names get safe, distinct aliases, and the server sees the original (%s)',
  async (door) => {
    const long = 'x'.repeat(90);
    const names = [
      'a.b',
      'a_b',
      'a b',
      'a/b',
      '天气',
      '地图',
      `${long}1`,
      `${long}2`,
      '1st',
      '__proto__',
      'constructor',
    ];
    const scripts = {
      m: offering('m', ...names),
      高德: { ...offering('高德', ...names), era: 'modern', transport: 'http' },
      '9.x': offering('9.x', 'go'),
    };
    const { daemon } = await gatewayToAll(scripts);
    const found = await routes(await daemon.connect(door));
    for (const alias of Object.keys(found)) expect(alias).toMatch(SAFE);
    const expected = [...names.flatMap((name) => [`m:${name}`, `高德:${name}`]), '9.x:go'];
    expect(Object.values(found).sort()).toEqual(expected.sort());
  },
);

test.each([
  ['a.b', 'a_b'],
  ['a_b', 'a.b'],
])('when %s is known, a newcomer %s never takes its alias, even after a restart', async (first, second) => {
  const { daemon, mock } = await gatewayTo({ ...offering('m', first), transport: 'http' }, { scope: 'shared' });
  const client = await daemon.connect();
  const before = await routes(client);
  mock.server.mock.script.tools.unshift(...offering('m', second).tools);
  await until(async () => {
    mock.server.mock.announce('notifications/tools/list_changed');
    return (await client.toolNames()).length === 2;
  });
  const after = await routes(client);
  expect(after).toMatchObject(before);
  await daemon.stop();
  const again = await startDaemon(undefined, { home: daemon.home, configFile: daemon.configFile });
  expect(await routes(await again.connect())).toEqual(after);
});

test('`prefix` replaces or removes the server part, and `server.tool` is always understood', async () => {
  const { daemon, mocks } = await gatewayToAll({
    a: offering('a', 'go'),
    b: offering('b', 'go'),
    c: offering('c', 'go'),
  });
  await daemon.stop();
  const mcpServers = {
    a: { ...mocks.a.config, prefix: '' },
    b: { ...mocks.b.config, prefix: 'other' },
    c: { ...mocks.c.config, prefix: '' },
  };
  const client = await (await startDaemon({ mcpServers })).connect();
  const found = await routes(client);
  expect(found).toMatchObject({ go: 'a:go', other__go: 'b:go' });
  expect(Object.values(found)).toContain('c:go');
  for (const server of ['a', 'b', 'c']) expect(textOf(await client.call(`${server}.go`))).toBe(`${server}:go`);
});
