import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { RpcError } from '../../interfaces/node/index.ts';
import { textOf, verbatim } from '../support/client.ts';
import { connectSdk } from '../support/sdk.ts';
import { clientOf, ERAS, newServer, serve } from './setup.ts';

const text = (words) => [{ type: 'text', text: words }];
const sum = { type: 'object', properties: { sum: { type: 'number' } }, required: ['sum'] };

function withTool(tool) {
  const server = newServer();
  server.tools.add({ name: 'it', ...tool });
  return server;
}

test.each([
  ['a string', 'hi', { content: text('hi') }],
  ['nothing', undefined, { content: [] }],
  ['a number', 0, { content: text('0') }],
  ['a list', [1, 2], { content: text('[1,2]') }],
  ['an object', { a: 1 }, { content: text('{"a":1}'), structuredContent: { a: 1 } }],
  ['data with content', { content: 'x' }, { content: text('{"content":"x"}'), structuredContent: { content: 'x' } }],
  [
    'a page of data',
    { content: [], n: 1 },
    { content: text('{"content":[],"n":1}'), structuredContent: { content: [], n: 1 } },
  ],
  ['an MCP result', { content: text('x'), isError: true }, { content: text('x'), isError: true }],
])('a handler may return %s', async (_, returned, expected) => {
  expect(await (await clientOf(withTool({ handler: () => returned }))).call('it')).toEqual(expected);
});

test("an object's method is called on its object", async () => {
  const counter = new (class {
    count = 0;
    next() {
      return ++this.count;
    }
  })();
  await (await clientOf(withTool({ object: counter, method: 'next' }))).call('it');
  expect(counter.count).toBe(1);
});

test.each([1, 2])('zod schemas are listed, applied and accepted by SDK %i', async (sdk) => {
  const server = withTool({
    inputSchema: z.object({ a: z.number(), b: z.number().default(2) }).refine(({ a }) => a !== 13, 'unlucky'),
    outputSchema: z.object({ sum: z.number() }),
    handler: ({ a, b }) => ({ sum: a + b, secret: 'not in the schema' }),
  });
  const client = await connectSdk(await serve(server), { sdk });
  expect((await client.listTools()).tools[0].inputSchema.required).toEqual(['a']);
  const call = (args) => client.callTool({ name: 'it', arguments: args });
  expect(await call({ a: 1 })).toEqual({ content: text('{"sum":3}'), structuredContent: { sum: 3 } });
  expect(await call({ a: '1' })).toMatchObject({ isError: true });
  expect(textOf(await call({ a: 13 }))).toContain('unlucky');
});

test('a pattern holds for text too long for the gateway to match', async () => {
  const inputSchema = { properties: { word: { type: 'string', pattern: '^a*$' } } };
  const client = await clientOf(withTool({ inputSchema, handler: () => 'ran' }));
  expect(textOf(await client.call('it', { word: `${'a'.repeat(1000)}b` }))).toContain('arguments/word must match');
});

test.each([sum, z.object({ sum: z.number() })])(
  'output that does not fit its schema is an error',
  async (outputSchema) => {
    const result = await (await clientOf(withTool({ outputSchema, handler: () => ({ sum: 'x' }) }))).call('it');
    expect(result.isError).toBe(true);
    expect(textOf(result)).toContain('does not fit its outputSchema: structuredContent/sum');
  },
);

test('a thrown error is a failed result, and an RpcError a JSON-RPC error', async () => {
  const cycle = {};
  cycle.self = cycle;
  const outcomes = [
    () => Promise.reject(new Error('no')),
    () => Promise.reject(new RpcError(7, 'seven', [7])),
    () => cycle,
  ];
  const client = await clientOf(withTool({ handler: () => outcomes.shift()() }));
  expect(await client.call('it')).toEqual({ content: text('no'), isError: true });
  await expect(client.call('it')).rejects.toMatchObject({ code: 7, data: [7] });
  expect((await client.call('it')).isError).toBe(true);
});

test('64-bit integers can be read and written exactly', async () => {
  const handler = (_, { argumentsText }) => ({ next: BigInt(/\d+/.exec(argumentsText)[0]) + 2n });
  const client = await clientOf(withTool({ handler }));
  const reply = await client.request('tools/call', { name: 'it', arguments: { n: verbatim('9007199254740993') } });
  expect(reply.text).toContain('"structuredContent":{"next":9007199254740995}');
});

test('a cacheable tool runs once for each agent, and later edits do not reach the stored result', async () => {
  const state = { calls: 0 };
  const server = withTool({
    'x-ohmcp': { cacheable: true },
    handler: () => Object.assign(state, { calls: state.calls + 1 }),
  });
  const peer = await serve(server, { agents: { other: { token: 'other-token', allow: ['*'] } } });
  const [owner, other] = [await peer.connect(), await peer.connect('http', { token: 'other-token' })];
  const answers = [await owner.call('it'), await other.call('it'), await owner.call('it')];
  expect(answers.map((result) => result.structuredContent.calls)).toEqual([1, 2, 1]);
});

test.each([
  [{ name: 'it', handler() {} }, 'there already is one'],
  [{ name: 'x' }, 'needs a "handler"'],
  [{ name: 'x', object: {}, method: 'run' }, 'no method "run"'],
  [{ name: 'x', inputSchema: { a: z.string() }, handler() {} }, 'z.object'],
  [{ name: 'x', inputSchema: z.string(), handler() {} }, 'must describe an object'],
  [{ name: 'x', inputSchema: { properties: { a: { type: 'text' } } }, handler() {} }, 'inputSchema is not valid'],
])('a mistake is refused with its cause: %#', async (tool, cause) => {
  const server = withTool({ handler() {} });
  await serve(server);
  expect(() => server.tools.add(tool)).toThrow(cause);
  expect(server.tools.list().map(({ name }) => name)).toEqual(['it']);
});

test('a schema that does not compile stops the start', async () => {
  const server = withTool({ inputSchema: { $ref: '#/nowhere' }, handler() {} });
  await expect(server.start({ port: 0 })).rejects.toThrow('The tool "it" cannot be added');
  expect(server.isRunning).toBe(false);
});

describe.each(ERAS)('over %s', (door) => {
  test('clients are told of additions and removals', async () => {
    const server = withTool({ handler() {} });
    const client = await clientOf(server, door);
    if (door === 'modern') {
      client.request('subscriptions/listen', { notifications: { toolsListChanged: true } }).catch(() => {});
      await client.waitFor('notifications/subscriptions/acknowledged');
    }
    server.tools.add({ name: 'new', handler: () => 'here' });
    expect([server.tools.remove('it'), server.tools.remove('it'), server.tools.has('new')]).toEqual([
      true,
      false,
      true,
    ]);
    await client.waitFor('notifications/tools/list_changed');
    expect(await client.toolNames()).toEqual(['new']);
    await expect(client.call('it')).rejects.toMatchObject({ code: -32602 });
  });
});
