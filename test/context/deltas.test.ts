import fc from 'fast-check';
import { beforeAll, expect, test } from 'vitest';
import { connect } from '../../interfaces/node/connect.ts';
import { rebuild } from '../../services/core/context/delta-client.ts';
import { startDaemon } from '../support/daemon.ts';
import { mockServer, tools } from '../support/mock.ts';

const TOKEN = 'token-of-the-other-agent-0123456789';
const forecast = (city, degrees = 17) => {
  const hours = Array.from({ length: 48 }, (_, hour) => ({
    city,
    hour,
    degrees: hour === 9 ? degrees : hour % 23,
    sky: '多云🙂',
  }));
  return `{"content":[{"type":"text","text":${JSON.stringify(JSON.stringify(hours))}}], "structuredContent":{"id":9007199254740993,"n":1.50}}`;
};

let daemon;
let mock;
beforeAll(async () => {
  const ticker = { name: 'ticker', run: (call) => `${'The price is steady. '.repeat(100)}${call.count() >> 1}` };
  mock = await mockServer({ transport: 'http', tools: [tools.raw, ticker] });
  daemon = await startDaemon({ mcpServers: { m: mock.config }, agents: { other: { token: TOKEN, allow: ['*'] } } });
});

async function ask(client, result, held) {
  const params = { name: 'm__raw', arguments: { result }, _meta: { 'ohmcp/delta': { base: held?.digest } } };
  const reply = await client.request('tools/call', params);
  const delta = reply.result._meta?.['ohmcp/delta'];
  return { reply, delta, held: delta && rebuild(delta, reply.text, held) };
}

test.each(['socket', 'http', 'modern', 'ws'])(
  'eight calls over %s, with three repeats and two small changes, save over half',
  async (door) => {
    const client = await daemon.connect(door);
    const trace = [
      ['Suzhou'],
      ['Berlin'],
      ['Suzhou'],
      ['Lisbon'],
      ['Berlin', 18],
      ['Lisbon'],
      ['Suzhou', 21],
      ['Berlin', 18],
    ];
    const held = {};
    const kinds = [];
    let whole = 0;
    let sent = 0;
    for (const [city, degrees] of trace) {
      const answer = await ask(client, forecast(city, degrees), held[city]);
      held[city] = answer.held;
      expect(answer.held.text).toBe(forecast(city, degrees));
      kinds.push(Object.keys(answer.delta).at(-1));
      whole += Buffer.byteLength(JSON.stringify(await client.call('m__raw', { result: answer.held.text })));
      sent += Buffer.byteLength(JSON.stringify(answer.reply.result));
    }
    expect(kinds).toEqual(['whole', 'whole', 'unchanged', 'whole', 'patch', 'unchanged', 'patch', 'unchanged']);
    expect(1 - sent / whole).toBeGreaterThanOrEqual(0.55);
  },
);

test('any series of results is rebuilt to the byte', async () => {
  const client = await daemon.connect('socket');
  const member = fc.oneof(
    fc.json({ stringUnit: 'grapheme', maxDepth: 2 }),
    fc.bigInt().map(String),
    fc.constant('{"whole": 1.0}'),
  );
  const property = fc.asyncProperty(fc.array(fc.tuple(fc.nat(7), member), { minLength: 4 }), async (edits) => {
    const members = Array.from({ length: 8 }, (_, place) => `"${String(place).repeat(40)}"`);
    let held;
    for (const [place, text] of edits) {
      members[place] = text;
      const result = `{"content":[],"structuredContent":{"pad":"${'-'.repeat(200)}","all":[${members.join(' ,')}]}}`;
      ({ held } = await ask(client, result, held));
      expect(held.text).toBe(result);
    }
  });
  await fc.assert(property, { seed: 6, numRuns: 30 });
});

test("another agent's digest gets no patch, and the server is not told of the wish", async () => {
  const [owner, other] = await Promise.all([daemon.connect('rpc'), daemon.connect('rpc', { token: TOKEN })]);
  const { held } = await ask(owner, forecast('Oslo'));
  expect((await ask(other, forecast('Oslo', 3), held)).delta).toHaveProperty('whole');
  expect((await ask(owner, forecast('Oslo', 3), held)).delta).toHaveProperty('patch');
  expect(mock.received('tools/call').at(-1).text).not.toContain('ohmcp/delta');
});

test('errors, short results and callers that did not ask get ordinary results', async () => {
  const client = await daemon.connect('rpc');
  const failure = { content: [{ type: 'text', text: 'no '.repeat(200) }], isError: true };
  expect((await ask(client, JSON.stringify(failure))).reply.result).toEqual(failure);
  expect((await ask(client, '{"content":[]}')).reply.result).toEqual({ content: [] });
  expect(await client.call('m__raw', { result: forecast('Oslo') })).toEqual(JSON.parse(forecast('Oslo')));
});

test('connect() hands back whole results, and the savings are counted', async () => {
  const client = await connect({ home: daemon.home, deltas: true });
  const saved = async () => (await client.request('ohmcp/savings.get')).deltas;
  const before = await saved();
  for (const tick of [0, 1, 1]) {
    expect(await client.callTool('m__ticker')).toEqual({
      content: [{ type: 'text', text: `${'The price is steady. '.repeat(100)}${tick}` }],
    });
  }
  const after = await saved();
  await client.close();
  expect(after.bytes - before.bytes).toBeGreaterThan(3500);
  expect(after.tokens).toBe(Math.round(after.bytes / 4));
});
