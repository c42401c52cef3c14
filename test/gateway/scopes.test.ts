// Which callers meet in one instance of a server.
import { expect, test } from 'vitest';
import { textOf } from '../support/client.ts';
import { tools } from '../support/mock.ts';
import { isRunning, until } from '../support/wait.ts';
import { answersOf, gatewayTo } from './setup.ts';

const where = { name: 'where', run: ({ session }) => `${process.pid} ${session.id}` };

/** The instances that four sessions reach, numbered by first appearance. */
async function instances(transport, scope) {
  const { connectAs } = await gatewayTo({ transport, tools: [where] }, { scope });
  const clients = await Promise.all(
    [
      ['ann', 'http'],
      ['ann', 'ws'],
      ['bob', 'sse'],
      ['bob', 'http'],
    ].map((who) => connectAs(...who)),
  );
  const reach = () => Promise.all(clients.map(async (client) => textOf(await client.call('m__where'))));
  const reached = await reach();
  expect(await reach()).toEqual(reached);
  return reached.map((instance) => [...new Set(reached)].indexOf(instance));
}

test.each(['stdio', 'http'])('by default each agent has one instance for all its sessions (%s)', async (transport) => {
  expect(await instances(transport, undefined)).toEqual([0, 0, 1, 1]);
});

test.each(['stdio', 'http'])('a shared server has one instance (%s)', async (transport) => {
  expect(await instances(transport, 'shared')).toEqual([0, 0, 0, 0]);
});

test.each(['stdio', 'http'])('a session-scoped server has one per connection (%s)', async (transport) => {
  expect(await instances(transport, 'session')).toEqual([0, 1, 2, 3]);
});

test.each(['http', 'sse', 'socket', 'stdio', 'ws'])("a session's instance ends with it (%s)", async (door) => {
  const { daemon } = await gatewayTo({ tools: [tools.pid] }, { scope: 'session' });
  const client = await daemon.connect(door);
  const pid = Number(textOf(await client.call('m__pid')));
  expect(isRunning(pid)).toBe(true);
  await client.close();
  await until(() => !isRunning(pid));
});

test.each(['rpc', 'modern'])('calls with no session do not pile up instances (%s)', async (door) => {
  const { daemon, mock } = await gatewayTo({}, { scope: 'session' });
  const client = await daemon.connect(door);
  for (let call = 0; call < 4; call++) await client.call('m__echo');
  await until(() => mock.pids().filter(isRunning).length <= 2);
});

/** Like server-filesystem: asks for roots once the handshake is done and whenever they change, and keeps them. */
const rooted = {
  onStart: (server) => {
    const handle = server.handle.bind(server);
    server.handle = (text, session, channel) => {
      if (/notifications\/(initialized|roots\/list_changed)/.test(text) && session.capabilities.roots) {
        const id = session.nextId++;
        server.state.roots = new Promise((resolve) => session.asked.set(id, ({ result }) => resolve(result?.roots)));
        channel.send(JSON.stringify({ jsonrpc: '2.0', id, method: 'roots/list' }));
      }
      return handle(text, session, channel);
    };
  },
  tools: [{ name: 'roots', run: async ({ state }) => `${(await state.roots)?.[0]?.uri} ${process.pid}` }],
};
const rootSeenBy = async (client) => textOf(await client.call('m__roots')).split(' ');

test('two windows of one editor keep their own roots, and windows with equal roots share an instance', async () => {
  const { daemon } = await gatewayTo(rooted);
  const windows = await Promise.all(
    ['one', 'two', 'one'].map((name) => daemon.connect('stdio', { answers: answersOf(name) })),
  );
  const seen = await Promise.all(windows.map(rootSeenBy));
  expect(seen.map(([root]) => root)).toEqual(['file:///one', 'file:///two', 'file:///one']);
  expect(seen[2]).toEqual(seen[0]);
  expect(await Promise.all(windows.map(rootSeenBy))).toEqual(seen);
  expect((await rootSeenBy(await daemon.connect('stdio')))[0]).toBe('undefined');
});

test("a window that changes its roots moves no other window's", async () => {
  const { daemon } = await gatewayTo(rooted);
  const [moving, staying] = await Promise.all(
    ['http', 'socket'].map((door) => daemon.connect(door, { answers: answersOf('one') })),
  );
  for (const client of [moving, staying]) expect((await rootSeenBy(client))[0]).toBe('file:///one');
  moving.options.answers = answersOf('two');
  await moving.notify('notifications/roots/list_changed');
  expect((await rootSeenBy(moving))[0]).toBe('file:///two');
  expect((await rootSeenBy(staying))[0]).toBe('file:///one');
});

test('a server that never asks for roots is not split by them', async () => {
  const { daemon } = await gatewayTo({ tools: [tools.count] });
  const counts = [];
  for (const name of ['one', 'two']) {
    counts.push(textOf(await (await daemon.connect('http', { answers: answersOf(name) })).call('m__count')));
  }
  expect(counts).toEqual(['1', '2']);
});

test.each(['stdio', 'http'])(
  "a server that first asks for roots during two windows' calls mixes up neither (%s)",
  async (transport) => {
    const run = async (call) => {
      await call.sleep(100);
      return (await call.ask('roots/list', {})).roots[0]?.uri;
    };
    const { daemon } = await gatewayTo({ transport, tools: [{ name: 'roots', run }] });
    const names = ['one', 'two'];
    const windows = await Promise.all(names.map((name) => daemon.connect('socket', { answers: answersOf(name) })));
    const [one, two] = await Promise.all(windows.map((window) => window.request('tools/call', { name: 'm__roots' })));
    expect([one.text.includes('file:///two'), two.text.includes('file:///one')]).toEqual([false, false]);
    for (const [index, window] of windows.entries())
      expect(textOf(await window.call('m__roots'))).toBe(`file:///${names[index]}`);
  },
);

test('stateless clients of one agent keep their own roots too', async () => {
  const { daemon } = await gatewayTo(rooted);
  for (const name of ['one', 'two', 'one']) {
    expect((await rootSeenBy(await daemon.connect('modern', { answers: answersOf(name) })))[0]).toBe(`file:///${name}`);
  }
});
