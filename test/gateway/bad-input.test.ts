// Bad input gets the protocol's own error. The daemon stays up, and other callers notice nothing.
import { beforeAll, describe, expect, test } from 'vitest';
import { DOORS, textOf, verbatim } from '../support/client.ts';
import { startDaemon } from '../support/daemon.ts';
import { mockServer } from '../support/mock.ts';
import { until } from '../support/wait.ts';

const LIMIT = 1_000_000;
const call = (params) => `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":${params}}`;

const BAD_FRAMES = [
  ['cut short', '{"jsonrpc":"2.0","id":1,"method":', [-32700]],
  ['not JSON', 'hello', [-32700]],
  ['two messages in one', `${call('{"name":"m__echo"}')}{}`, [-32700]],
  ['broken inside its arguments', call('{"name":"m__echo","arguments":{"a":[1,]}}'), [-32700]],
  ['a raw control character', call('{"name":"m__echo","arguments":{"a":"\u0001"}}'), [-32700]],
  ['null', 'null', [-32600]],
  ['a number', '7', [-32600]],
  ['an empty batch', '[]', [-32600]],
  ['an empty object', '{}', [-32600]],
  ['a method that is no string', '{"jsonrpc":"2.0","id":1,"method":7}', [-32600]],
  ['an id that is an object', '{"jsonrpc":"2.0","id":{},"method":"ping"}', [-32600]],
  ['params that are text', call('"m__echo"'), [-32600, -32602]],
  ['a repeated method', '{"jsonrpc":"2.0","id":1,"method":"ping","method":"tools/list"}', [-32600]],
];

const BAD_ARGUMENTS = [
  ['a repeated key', '{"a":1,"a":2}'],
  ['a repeated key in another spelling', String.raw`{"a":1,"\u0061":2}`],
  ['a repeated key deep inside', '{"list":[{"x":{"b":"\\"b\\":", "b" :2}}]}'],
  ['100,000 levels of nesting', `{"a":${'['.repeat(100_000)}${']'.repeat(100_000)}}`],
];

const BAD_PARAMS = [
  ['tools/call', undefined],
  ['tools/call', { name: 7 }],
  ['tools/call', { name: 'm__echo', arguments: [] }],
  ['tools/call', { name: 'm__echo', arguments: 'text' }],
  ['prompts/get', {}],
  ['prompts/get', { name: 'constructor' }],
  ['resources/read', { uri: {} }],
  ['completion/complete', {}],
  ['completion/complete', { ref: null }],
];

const shared = {};
beforeAll(async () => {
  shared.mock = await mockServer();
  const config = { mcpServers: { m: shared.mock.config }, security: { maxRequestBytes: LIMIT } };
  shared.daemon = await startDaemon(config);
  shared.bystander = await shared.daemon.connect('socket');
});

async function expectNoHarm(...clients) {
  expect(shared.mock.received('tools/call').filter(({ params }) => !params.arguments?.harmless)).toEqual([]);
  for (const client of [...clients, shared.bystander]) {
    expect(textOf(await client.call('m__echo', { harmless: true }))).toBe('{"harmless":true}');
  }
}

describe.each(DOORS)('through %s', (door) => {
  beforeAll(async () => void Object.assign(shared, { client: await shared.daemon.connect(door) }));

  async function errorAfter(send) {
    shared.client.messages.length = 0;
    send();
    return (await shared.client.waitFor(({ method }) => !method)).error;
  }

  test.each(BAD_FRAMES)('a frame that is %s', async (_, frame, codes) => {
    expect(codes).toContain((await errorAfter(() => shared.client.send(frame)))?.code);
    await expectNoHarm(shared.client);
  });

  test.each(BAD_ARGUMENTS)('arguments with %s are refused under the id of their request', async (_, text) => {
    const { client } = shared;
    const error = await errorAfter(() =>
      client.request('tools/call', { name: 'm__echo', arguments: verbatim(text) }, { id: 'x' }),
    );
    expect(error).toMatchObject({ code: -32600, message: expect.stringMatching(/repeat|duplicate|deep|nest/i) });
    expect(client.messages.at(-1).id).toBe('x');
    await expectNoHarm(client);
  });

  test('wrong parameters', async () => {
    for (const [method, params] of BAD_PARAMS) {
      const reply = await shared.client.request(method, params);
      expect.soft([-32602, -32020], `${method} ${JSON.stringify(params)}: ${reply.text}`).toContain(reply.error?.code);
    }
    await expectNoHarm(shared.client);
  });

  test('unknown methods and tools', async () => {
    for (const method of ['no/such', 'constructor', '__proto__', 'toString']) {
      expect((await shared.client.request(method)).error.code, method).toBe(-32601);
    }
    expect((await shared.client.request('tools/call', { name: 'm__absent' })).error.code).toBe(-32602);
  });

  test('notifications with wrong parameters are passed over', async () => {
    for (const method of ['cancelled', 'progress', 'initialized', 'roots/list_changed']) {
      for (const params of [undefined, { requestId: {}, progressToken: [] }])
        await shared.client.notify(`notifications/${method}`, params);
    }
    await expectNoHarm(shared.client);
  });

  test('what only looks like a repeated key or deep nesting is accepted', async () => {
    const args = {
      harmless: true,
      a: { a: { a: 1 } },
      list: [{ b: 1 }, { b: 2 }],
      text: `"a":1,"a":2${'[{'.repeat(5000)}\\`,
    };
    expect(JSON.parse(textOf(await shared.client.call('m__echo', args)))).toEqual(args);
  });

  test('a request over the size limit', async () => {
    const client = await shared.daemon.connect(door);
    const head = await client.send(call(`{"name":"m__echo","arguments":{"a":"${'汉'.repeat(LIMIT / 2)}"}}`));
    if (head) expect(head.status).toBe(413);
    else await until(() => client.ended || client.messages.some(({ error }) => error));
    await expectNoHarm();
  });
});

test.each(['http', 'socket'])('a handshake with wrong parameters is answered (%s)', async (door) => {
  for (const params of [undefined, { protocolVersion: 7, capabilities: null, clientInfo: 'me' }]) {
    const client = await shared.daemon.connect(door, { handshake: false });
    const reply = await client.request('initialize', params);
    expect(reply.result?.protocolVersion ?? reply.error.code).toBeOneOf(['2025-11-25', -32602]);
  }
  await expectNoHarm();
});

test('wrong parameters of the legacy-only methods', async () => {
  const client = await shared.daemon.connect('socket');
  for (const [method, params] of [
    ['logging/setLevel', { level: 'loud' }],
    ['resources/subscribe', {}],
    ['resources/unsubscribe', undefined],
  ]) {
    expect.soft((await client.request(method, params)).error?.code, method).toBe(-32602);
  }
});

test.each(['http', 'rpc', 'sse', 'socket', 'stdio'])(
  'text that is not UTF-8 is refused, not garbled (%s)',
  async (door) => {
    const client = await shared.daemon.connect(door);
    const suzhouInGbk = '\xcb\xd5\xd6\xdd';
    const frame = Buffer.from(
      `${call(`{"name":"m__echo","arguments":{"harmless":true,"city":"${suzhouInGbk}"}}`)}\n`,
      'latin1',
    );
    client.messages.length = 0;
    if (client.door.output) client.door.output.write(frame);
    else client.send(frame);
    const reply = await client.waitFor(({ method }) => !method);
    expect(reply.error, reply.text).toMatchObject({ code: -32700, message: expect.stringContaining('UTF-8') });
  },
);
