// Bridging: a client of an earlier revision uses a 2026-07-28 server.
import { describe, expect, test } from 'vitest';
import { textOf } from '../support/client.ts';
import { PREFIX } from '../support/mock/modern.mjs';
import { tools } from '../support/mock.ts';
import { connectSdk } from '../support/sdk.ts';
import { until } from '../support/wait.ts';
import { announce, answersOf, ask, FORM, gatewayTo, SAMPLE, startCall } from './setup.ts';

const logs = { name: 'logs', run: (call) => call.log('notice', 'heard') };
const script = {
  era: 'modern',
  tools: [tools.echo, tools.hang, ask, announce, logs],
  resources: [{ uri: 'a://1' }, { uri: 'a://2' }],
};

async function setUp(changes, options) {
  const gateway = await gatewayTo({ ...script, ...changes });
  return { ...gateway, client: await gateway.daemon.connect('http', { answers: answersOf('ann'), ...options }) };
}

/** Announces until the client hears, since the gateway's listen stream opens in its own time. */
const heard = (client, uri) =>
  until(async () => {
    await client.call('m__announce', { method: 'notifications/resources/updated', params: { uri } });
    return client.received('notifications/resources/updated').find(({ params }) => params.uri === uri);
  });

describe.each(['stdio', 'http'])('with the server on %s', (transport) => {
  test('the envelope is added to requests and stripped from results', async () => {
    const { client, mock } = await setUp({ transport });
    expect(await client.result('ping')).toEqual({});
    const result = await client.call('m__echo', {}, { 'example.com/kept': 1 });
    expect(mock.received('tools/call')[0].params._meta).toMatchObject({
      'example.com/kept': 1,
      [`${PREFIX}protocolVersion`]: '2026-07-28',
      [`${PREFIX}clientCapabilities`]: { elicitation: {}, sampling: {} },
    });
    const results = [
      result,
      await client.result('resources/read', { uri: 'a://1' }),
      await client.result('tools/list'),
    ];
    expect(JSON.stringify(results)).not.toMatch(/resultType|ttlMs|cacheScope|serverInfo/);
    expect(mock.received().filter(({ method }) => ['ping', 'initialize'].includes(method))).toEqual([]);
  });

  test('input_required becomes requests, and the retry has a new id and the exact state', async () => {
    const run = (call) =>
      call.params.inputResponses
        ? JSON.stringify(call.params.inputResponses)
        : call.requireInput(call.args, 'état "1"\n');
    const { client, mock } = await setUp({ transport, tools: [{ name: 'three', run }] });
    const asked = {
      a: { method: 'elicitation/create', params: FORM },
      b: { method: 'sampling/createMessage', params: SAMPLE },
      c: { method: 'roots/list' },
    };
    const expected = Object.entries(asked).map(([key, { method }]) => [key, answersOf('ann')[method]()]);
    expect(JSON.parse(textOf(await client.call('m__three', asked)))).toEqual(Object.fromEntries(expected));
    expect(client.received('elicitation/create')[0].params).toEqual(FORM);
    const [first, retry, ...more] = mock.received('tools/call');
    expect(retry.id).not.toBe(first.id);
    expect(retry.params).toMatchObject({ arguments: asked, requestState: 'état "1"\n' });
    expect(more).toEqual([]);
  });

  test('subscriptions hold a listen stream, reopened when the filter changes or the server ends it', async () => {
    const hangUp = { name: 'hang_up', run: ({ state }) => void [...state.listeners].map(({ end }) => end()) };
    const { client } = await setUp({ transport, tools: [announce, hangUp] });
    await client.result('resources/subscribe', { uri: 'a://1' });
    expect((await heard(client, 'a://1')).text).not.toContain('subscriptionId');
    await client.result('resources/subscribe', { uri: 'a://2' });
    await heard(client, 'a://2');
    await client.call('m__hang_up');
    client.messages.length = 0;
    await heard(client, 'a://1');
  });

  test('a cancellation reaches the server in its own way', async () => {
    const { client, mock } = await setUp({ transport });
    const cancel = startCall(client, 'm__hang', { id: 0 });
    const { id } = await mock.waitFor('tools/call');
    cancel();
    const method = transport === 'http' ? 'mock/aborted' : 'notifications/cancelled';
    await until(() => mock.received(method).some(({ params }) => (params.requestId ?? params.id) === id));
  });
});

test('a server that never stops asking is given up on', async () => {
  const { client } = await setUp({ tools: [{ name: 'again', run: (call) => call.requireInput(undefined, 'more') }] });
  const reply = await client.request('tools/call', { name: 'm__again' });
  expect(Boolean(reply.error ?? reply.result.isError)).toBe(true);
});

test('a client that lacks the capability gets a failure, not a request', async () => {
  const { client } = await setUp({}, { answers: {} });
  const reply = await client.request('tools/call', {
    name: 'm__ask',
    arguments: { method: 'elicitation/create', params: FORM },
  });
  expect(Boolean(reply.error ?? reply.result.isError)).toBe(true);
  expect(client.received('elicitation/create')).toEqual([]);
});

test('prompts and resources may ask for input too', async () => {
  const run = async (call) => (await call.ask('roots/list', {})).roots[0].uri;
  const { client } = await setUp({ prompts: [{ name: 'p', run }], resources: [{ uri: 'a://1', run }] });
  expect((await client.result('prompts/get', { name: 'm__p' })).messages[0].content.text).toBe('file:///ann');
  expect((await client.result('resources/read', { uri: 'a://1' })).contents[0].text).toBe('file:///ann');
});

test('logging/setLevel becomes the level of each request', async () => {
  const { client, mock } = await setUp();
  await client.result('logging/setLevel', { level: 'info' });
  await client.call('m__logs');
  expect(mock.received('tools/call')[0].params._meta[`${PREFIX}logLevel`]).toBe('info');
  expect((await client.waitFor('notifications/message')).params).toMatchObject({ level: 'notice', data: 'heard' });
});

test('a missing resource is -32002', async () => {
  const read = (call) => call.fail(-32602, 'Gone', { uri: call.params.uri });
  const { client } = await setUp({ methods: { 'resources/read': read } });
  for (const uri of ['a://1', 'never://listed']) {
    expect((await client.request('resources/read', { uri })).error.code).toBe(-32002);
  }
});

test('a URL elicitation gains an elicitationId', async () => {
  const { client } = await setUp({}, { capabilities: { elicitation: { url: {} } } });
  const params = { mode: 'url', url: 'https://example.com/login', message: 'Log in' };
  await client.call('m__ask', { method: 'elicitation/create', params });
  expect(client.received('elicitation/create')[0].params).toEqual({ ...params, elicitationId: expect.any(String) });
});

test('schemas that SDK 1 rejects are reshaped for it, and left alone for a modern client', async () => {
  const listed = {
    inputSchema: { type: 'object', properties: { anything: true, nothing: false } },
    outputSchema: { type: 'array', items: { $ref: '#/$defs/row' }, $defs: { row: { type: 'integer' } } },
  };
  const run = () => ({ content: [], structuredContent: [1, 2] });
  const { daemon } = await gatewayTo({ era: 'modern', tools: [{ name: 'rows', ...listed, run }] });
  const sdk = await connectSdk(daemon);
  expect((await sdk.listTools()).tools[0].outputSchema.type).toBe('object');
  expect((await sdk.callTool({ name: 'm__rows' })).structuredContent).toEqual({ result: [1, 2] });
  const modern = await daemon.connect('modern');
  expect(await modern.list()).toEqual([{ name: 'm__rows', ...listed }]);
  expect((await modern.call('m__rows')).structuredContent).toEqual([1, 2]);
});

test('arguments marked x-mcp-header travel as headers too', async () => {
  const properties = {
    region: { type: 'string', 'x-mcp-header': 'Region' },
    count: { type: 'integer', 'x-mcp-header': 'Count' },
    absent: { type: 'string', 'x-mcp-header': 'Absent' },
  };
  const { client, mock } = await setUp({
    transport: 'http',
    tools: [{ name: 't', inputSchema: { type: 'object', properties } }],
  });
  await client.call('m__t', { region: '华东\r\nx: y', count: 3 });
  const sent = Object.entries(mock.received('tools/call')[0].headers).filter(([name]) => name.startsWith('mcp-param'));
  const encoded = `=?base64?${Buffer.from('华东\r\nx: y').toString('base64')}?=`;
  expect(Object.fromEntries(sent)).toEqual({ 'mcp-param-region': encoded, 'mcp-param-count': '3' });
});

test('between two modern peers, input_required passes as it is', async () => {
  const { daemon, mock } = await gatewayTo(script);
  const client = await daemon.connect('modern', { answers: answersOf('ann') });
  expect(textOf(await client.call('m__ask', { method: 'elicitation/create', params: FORM }))).toContain('ann');
  expect(client.messages[0].result.inputRequests).toEqual({ answer: { method: 'elicitation/create', params: FORM } });
  expect(mock.received('tools/call')).toHaveLength(2);
});
