// What a server sends is what the client gets, and the reverse: through every door, to every kind of server.
import { beforeAll, describe, expect, test } from 'vitest';
import { DOORS, textOf, verbatim } from '../support/client.ts';
import { SERVER_KINDS, tools } from '../support/mock.ts';
import { gatewayTo, gatewayToAll } from './setup.ts';

const EXACT = String.raw`{"z":9007199254740993,"10":-0,"2":1.10,"e":1E400,"s":"\u6c49\ud83d\ude42\ud800 汉🙂${'\u2028'}\n\"}\\","__proto__":{"id":1}}`;
const RICH_RESULT = {
  content: [
    { type: 'image', mimeType: 'image/png', data: 'iVBORw0KGgo=', annotations: { priority: 0.5 }, future: 1 },
    { type: 'text', text: 'data: not an event\n\nid: 1', _meta: { 'example.com/x': null } },
  ],
  structuredContent: { id: 7, result: { _meta: {} }, resultType: 'mine' },
  _meta: { 'example.com/trace': ['a'] },
  unheardOf: { deep: [{}] },
};
const DESCRIBED = {
  title: '天气',
  description: 'Every field of a tool',
  inputSchema: { type: 'object', properties: { n: { $ref: '#/$defs/n' } }, $defs: { n: { type: 'integer' } } },
  outputSchema: { type: 'object', properties: { ok: { type: 'boolean' } } },
  annotations: { readOnlyHint: true, futureHint: 3 },
  icons: [{ src: 'data:image/png;base64,AA==' }],
  _meta: { 'example.com/owner': 'x' },
  unheardOf: [1],
};
const script = {
  tools: [
    tools.echo,
    tools.raw,
    { name: 'described', ...DESCRIBED },
    { name: 'give', run: ({ args }) => args.result },
    { name: 'fail', run: (call) => call.fail(4711, 'Out of 茶', { retry: false, list: [null] }) },
  ],
};
const scripts = Object.fromEntries(
  SERVER_KINDS.map(([era, transport]) => [`${era}-${transport}`, { ...script, era, transport }]),
);
scripts['legacy-json'] = { ...script, transport: 'http', json: true };
scripts['modern-json'] = { ...script, transport: 'http', json: true, era: 'modern' };

describe.each([false, true])('jitless: %s', (jitless) => {
  const shared = {};
  beforeAll(async () => void Object.assign(shared, await gatewayToAll(scripts, jitless ? { jitless } : {})));

  describe.each(DOORS)('through %s', (door) => {
    beforeAll(async () => void Object.assign(shared, { client: await shared.daemon.connect(door) }));
    const eachServer = async (check) => {
      for (const [name, mock] of Object.entries(shared.mocks)) await check(name, mock, shared.client);
    };

    test('arguments arrive byte for byte, with their _meta', () =>
      eachServer(async (server, mock, client) => {
        await client.call(`${server}__echo`, verbatim(EXACT), {
          'example.com/trace': verbatim('12345678901234567890'),
        });
        const { text } = mock.received('tools/call').at(-1);
        expect(text, server).toContain(EXACT);
        expect(text, server).toContain('"example.com/trace":12345678901234567890');
      }));

    test('results come back byte for byte', () =>
      eachServer(async (server, _, client) => {
        const complete = server.startsWith('modern') ? '"resultType":"complete",' : '';
        const result = `{${complete}"content":[],"structuredContent":${EXACT}}`;
        const reply = await client.request('tools/call', { name: `${server}__raw`, arguments: { result } });
        expect(reply.text, server).toContain(`"structuredContent":${EXACT}`);
      }));

    test('unknown fields, images and _meta pass', () =>
      eachServer(async (server, _, client) => {
        expect(await client.call(`${server}__give`, { result: RICH_RESULT }), server).toMatchObject(RICH_RESULT);
      }));

    test('a tool is listed with every field it came with', () =>
      eachServer(async (server, _, client) => {
        const name = `${server}__described`;
        expect((await client.list()).find((tool) => tool.name === name)).toEqual({ name, ...DESCRIBED });
      }));

    test("a server's error keeps its code, message and data", () =>
      eachServer(async (server, _, client) => {
        const { error } = await client.request('tools/call', { name: `${server}__fail` });
        expect(error, server).toEqual({ code: 4711, message: 'Out of 茶', data: { retry: false, list: [null] } });
      }));

    test('absent arguments are an empty object', () =>
      eachServer(async (server, _, client) => {
        expect(textOf(await client.result('tools/call', { name: `${server}__echo` })), server).toBe('{}');
      }));

    test('an id keeps its type and its digits', async () => {
      for (const id of [0, -1, '', '7', '汉"']) {
        expect((await shared.client.request('tools/call', { name: 'legacy-stdio__echo' }, { id })).id).toBe(id);
      }
      const params = { name: 'legacy-stdio__echo' };
      shared.client.request('tools/call', params, { id: verbatim('9007199254740993') }).catch(() => {});
      await shared.client.waitFor(({ text }) => text.includes('"id":9007199254740993'));
    });

    test('a megabyte of Chinese goes there and back', () =>
      eachServer(async (server, _, client) => {
        if (server !== 'legacy-stdio' && door !== 'http') return;
        const args = { text: '苏州🙂'.repeat(100_000) };
        expect(textOf(await client.call(`${server}__echo`, args)) === JSON.stringify(args), server).toBe(true);
      }));
  });
});

test.each(SERVER_KINDS)('text that a %s server sends a byte at a time over %s is intact', async (era, transport) => {
  const { daemon } = await gatewayTo({ era, transport, trickle: true });
  const client = await daemon.connect('http');
  expect(textOf(await client.call('m__echo', { text: '汉🙂' }))).toBe('{"text":"汉🙂"}');
});

test.each(['socket', 'stdio'])('a request that comes a byte at a time through %s is intact', async (door) => {
  const { daemon } = await gatewayTo();
  const client = await daemon.connect(door);
  const params = { name: 'm__echo', arguments: { text: '汉🙂' } };
  for (const byte of Buffer.from(`${JSON.stringify({ jsonrpc: '2.0', id: 'x', method: 'tools/call', params })}\r\n`)) {
    await new Promise((resolve) => client.door.output.write(Buffer.of(byte), () => setTimeout(resolve)));
  }
  expect(textOf((await client.waitFor(({ id }) => id === 'x')).result)).toBe('{"text":"汉🙂"}');
});

test('JSON with line breaks crosses to transports that frame by line, in both directions', async () => {
  const pretty = '{\r\n  "content": [\n    { "type": "text", "text": "spread" }\n  ]\n}';
  const { daemon } = await gatewayToAll({ child: {}, remote: { transport: 'http', json: true, tools: [tools.raw] } });
  for (const door of ['http', 'rpc', 'sse', 'ws']) {
    const client = await daemon.connect(door);
    expect(textOf(await client.call('child__echo', verbatim('{\r\n "a": [\n1\n]\n}'))), door).toBe('{"a":[1]}');
  }
  for (const door of ['socket', 'sse', 'http']) {
    const client = await daemon.connect(door);
    expect(textOf(await client.call('remote__raw', { result: pretty })), door).toBe('spread');
  }
});

test("big integers survive in a tool's schema, an error's data, progress and a prompt", async () => {
  const big = '18446744073709551615';
  const { daemon } = await gatewayTo({
    methods: {
      'tools/list': (call) =>
        call.raw('{"tools":[{"name":"t","inputSchema":{"type":"object","maxProperties":18446744073709551615}}]}'),
      'prompts/get': (call) => call.raw('{"messages":[],"extra":18446744073709551615}'),
      'tools/call': (call) => {
        const token = JSON.stringify(call.meta.progressToken);
        call.send(
          `{"jsonrpc":"2.0","method":"notifications/progress","params":{"progressToken":${token},"progress":18446744073709551615}}`,
        );
        call.send(
          `{"error":{"code":1,"message":"m","data":18446744073709551615},"id":${JSON.stringify(call.id)},"jsonrpc":"2.0"}`,
        );
        return call.never();
      },
    },
    prompts: [{ name: 'p' }],
  });
  for (const door of ['http', 'modern']) {
    const client = await daemon.connect(door);
    expect.soft((await client.request('tools/list')).text).toContain(big);
    expect.soft((await client.request('prompts/get', { name: 'm__p' })).text).toContain(big);
    expect
      .soft((await client.request('tools/call', { name: 'm__t', _meta: { progressToken: 1 } })).text)
      .toContain(big);
    expect.soft((await client.waitFor('notifications/progress')).text).toContain(big);
  }
});

test('validation does not refuse 64-bit integers for what rounding makes of them', async () => {
  const properties = { ids: { type: 'array', uniqueItems: true }, id: { type: 'integer', exclusiveMaximum: 2 ** 63 } };
  const { daemon } = await gatewayTo({ tools: [{ name: 't', inputSchema: { type: 'object', properties } }] });
  const client = await daemon.connect();
  for (const args of ['{"ids":[1234567890123456781,1234567890123456782]}', '{"id":9223372036854775807}']) {
    expect.soft(textOf(await client.call('m__t', verbatim(args)))).toBe('done');
  }
});

test('a result larger than a reader may fall behind arrives whole on each kind of stream', async () => {
  const { daemon } = await gatewayTo({ tools: [{ name: 'large', run: () => 'x'.repeat(34_000_000) }] });
  for (const door of ['sse', 'socket', 'ws']) {
    const client = await daemon.connect(door);
    expect(textOf(await client.call('m__large')).length, door).toBe(34_000_000);
    client.messages.length = 0;
  }
});
