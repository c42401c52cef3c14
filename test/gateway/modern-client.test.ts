// Bridging: a 2026-07-28 client uses a server of an earlier revision.
import { describe, expect, test } from 'vitest';
import { textOf } from '../support/client.ts';
import { PREFIX } from '../support/mock/modern.mjs';
import { tools } from '../support/mock.ts';
import { announce, answersOf, ask, FORM, gatewayTo, listen, SAMPLE, startCall } from './setup.ts';

const logs = {
  name: 'logs',
  run: (call) => {
    for (const level of ['debug', 'error']) call.log(level, level);
    return 'logged';
  },
};
const script = {
  tools: [tools.echo, tools.hang, ask, announce, logs],
  resources: [{ uri: 'a://1' }, { uri: 'a://2' }],
};
const asking = { name: 'm__ask', arguments: { method: 'elicitation/create', params: FORM } };

async function setUp(changes, entry) {
  const gateway = await gatewayTo({ ...script, ...changes }, entry);
  return { ...gateway, client: await gateway.connectAs('ann', 'modern', { answers: answersOf('ann') }) };
}

test('discovery is answered by the gateway, which holds its own session with the server', async () => {
  const { client, mock } = await setUp({ transport: 'http' });
  const discovered = await client.result('server/discover');
  expect(discovered).toMatchObject({ resultType: 'complete', capabilities: { tools: {} }, ttlMs: expect.any(Number) });
  expect(discovered.supportedVersions).toContain('2026-07-28');
  await client.call('m__echo');
  await client.call('m__echo');
  expect(new Set(mock.received('tools/call').map(({ session }) => session)).size).toBe(1);
});

test('the envelope is stripped from requests and added to results', async () => {
  const { client, mock } = await setUp();
  const result = await client.call('m__echo', {}, { 'example.com/kept': 1, [`${PREFIX}logLevel`]: 'error' });
  expect(mock.received('tools/call')[0].params._meta).toEqual({ 'example.com/kept': 1 });
  expect(result).toMatchObject({ resultType: 'complete', _meta: { [`${PREFIX}serverInfo`]: { name: 'ohmcp' } } });
  for (const method of ['tools/list', 'prompts/list', 'resources/list', 'resources/templates/list', 'resources/read']) {
    const params = method === 'resources/read' ? { uri: 'a://1' } : {};
    expect(await client.result(method, params), method).toMatchObject({
      resultType: 'complete',
      ttlMs: 0,
      cacheScope: 'private',
    });
  }
});

describe.each(['stdio', 'http', 'sse'])('with the server on %s', (transport) => {
  test('each kind of request becomes input_required, and the call runs once', async () => {
    const { client, mock } = await setUp({ transport });
    const asked = { 'elicitation/create': FORM, 'sampling/createMessage': SAMPLE, 'roots/list': {} };
    for (const [method, params] of Object.entries(asked)) {
      expect(JSON.parse(textOf(await client.call('m__ask', { method, params })))).toEqual(answersOf('ann')[method]());
    }
    const requests = client.messages.flatMap(({ result }) => Object.values(result?.inputRequests ?? {}));
    expect(requests.slice(0, 2)).toEqual(
      Object.entries(asked)
        .slice(0, 2)
        .map(([method, params]) => ({ method, params })),
    );
    expect(mock.received('tools/call')).toHaveLength(3);
  });

  test('a dropped stream becomes notifications/cancelled', async () => {
    const { client, mock } = await setUp({ transport });
    const cancel = startCall(client, 'm__hang');
    const { id } = await mock.waitFor('tools/call');
    cancel();
    expect((await mock.waitFor('notifications/cancelled')).params.requestId).toBe(id);
  });
});

test('a call may ask several things, at once and in turn', async () => {
  const run = async (call) => {
    const question = (message) =>
      call.ask('elicitation/create', { message, requestedSchema: { type: 'object', properties: {} } });
    const answers = [...(await Promise.all([question('a'), question('b')])), await question('c')];
    return answers.map(({ content }) => content.heard).join();
  };
  const { daemon, mock } = await gatewayTo({ tools: [{ name: 'quiz', run }] });
  const answers = { 'elicitation/create': ({ message }) => ({ action: 'accept', content: { heard: message } }) };
  expect(textOf(await (await daemon.connect('modern', { answers })).call('m__quiz'))).toBe('a,b,c');
  expect(mock.received('tools/call')).toHaveLength(1);
});

test("a parked call's state works once, unaltered, for its own agent and request", async () => {
  const { client, mock, connectAs } = await setUp({}, { scope: 'shared' });
  const { inputRequests, requestState } = await client.request('tools/call', asking).then(({ result }) => result);
  const inputResponses = { [Object.keys(inputRequests)[0]]: { action: 'decline' } };
  const retry = { ...asking, inputResponses, requestState };
  const bob = await connectAs('bob', 'modern', { answers: answersOf('bob') });

  expect((await bob.request('tools/call', retry)).error?.code).toBe(-32602);
  expect((await client.request('tools/call', { ...retry, requestState: `${requestState}x` })).error?.code).toBe(-32602);
  expect((await client.request('tools/call', { ...retry, name: 'm__echo' })).error?.code).toBe(-32602);
  expect(textOf(await client.result('tools/call', retry))).toBe('{"action":"decline"}');
  expect((await client.request('tools/call', retry)).error?.code).toBe(-32602);
  expect(mock.received('tools/call')).toHaveLength(1);
});

test('a parked call that nobody returns to within ten minutes is cancelled', async () => {
  const hasten =
    'const wait = setTimeout; globalThis.setTimeout = (run, ms, ...rest) => wait(run, ms === 600000 ? 200 : ms, ...rest)';
  const env = { NODE_OPTIONS: `--import data:text/javascript,${encodeURIComponent(hasten)}` };
  const { daemon, mock } = await gatewayTo(script, {}, { env });
  const client = await daemon.connect('modern', { answers: answersOf('ann') });
  expect((await client.request('tools/call', asking)).result.resultType).toBe('input_required');
  expect((await mock.waitFor('notifications/cancelled')).params.requestId).toBe(mock.received('tools/call')[0].id);
});

test('a listen stream carries what was asked for, tagged, and its end unsubscribes', async () => {
  const { client, mock } = await setUp();
  const close = await listen(client, { resourceSubscriptions: ['a://1'], toolsListChanged: true }, 'mine');
  await mock.waitFor('resources/subscribe');
  await client.call('m__announce', { method: 'notifications/prompts/list_changed' });
  for (const uri of ['a://2', 'a://1'])
    await client.call('m__announce', { method: 'notifications/resources/updated', params: { uri } });

  const _meta = { [`${PREFIX}subscriptionId`]: 'mine' };
  expect((await client.waitFor('notifications/resources/updated')).params).toEqual({ uri: 'a://1', _meta });
  expect(client.received('notifications/prompts/list_changed')).toEqual([]);
  close();
  expect((await mock.waitFor('resources/unsubscribe')).params.uri).toBe('a://1');
});

test('logs come only to a request that names a level, and only from that level up', async () => {
  const { client } = await setUp();
  const levelsHeard = async (level) => {
    client.messages.length = 0;
    await client.call('m__logs', {}, { [`${PREFIX}logLevel`]: level });
    return client.received('notifications/message').map(({ params }) => params.level);
  };
  expect(await levelsHeard(undefined)).toEqual([]);
  expect(await levelsHeard('warning')).toEqual(['error']);
  expect(await levelsHeard('debug')).toEqual(['debug', 'error']);
});

test('a missing resource is -32602 with its URI', async () => {
  const { client } = await setUp({ methods: { 'resources/read': (call) => call.fail(-32002, 'Gone') } });
  for (const uri of ['a://1', 'never://listed']) {
    expect((await client.request('resources/read', { uri })).error).toMatchObject({ code: -32602, data: { uri } });
  }
});

test('error -32042 becomes a URL elicitation, and the retry is a new call', async () => {
  const run = (call) => {
    const elicitations = [{ mode: 'url', elicitationId: 'e1', url: 'https://example.com/login', message: 'Log in' }];
    return call.count() === 1 ? call.fail(-32042, 'Log in first', { elicitations }) : 'welcome';
  };
  const { daemon, mock } = await gatewayTo({ tools: [{ name: 'private', run }] });
  const answers = { 'elicitation/create': () => ({ action: 'accept' }) };
  const client = await daemon.connect('modern', { answers, capabilities: { elicitation: { url: {} } } });
  expect(textOf(await client.call('m__private'))).toBe('welcome');
  expect(Object.values(client.messages[0].result.inputRequests)).toEqual([
    { method: 'elicitation/create', params: { mode: 'url', url: 'https://example.com/login', message: 'Log in' } },
  ]);
  expect(Object.keys(mock.received('tools/call')[1].params)).not.toContain('inputResponses');
});

test('a client is never asked for what it has not declared, nor sent -32042', async () => {
  const elicitations = [{ mode: 'url', elicitationId: 'e', url: 'https://example.com', message: 'Log in' }];
  const fail = { name: 'fail', run: (call) => call.fail(-32042, 'Log in first', call.args) };
  const { daemon } = await gatewayTo({ tools: [ask, fail] });
  const client = await daemon.connect('modern', { capabilities: { elicitation: {} } });
  for (const params of [
    { name: 'm__ask', arguments: { method: 'sampling/createMessage', params: SAMPLE } },
    { name: 'm__ask', arguments: { method: 'elicitation/create', params: elicitations[0] } },
    { name: 'm__fail', arguments: { elicitations } },
  ]) {
    const reply = await client.request('tools/call', params);
    expect.soft(reply.result?.inputRequests, reply.text).toBeUndefined();
    expect.soft(reply.error?.code).not.toBe(-32042);
  }
});

test.each(['socket', 'stdio', 'ws'])(
  'the revision works through %s too, where a notification cancels',
  async (door) => {
    const { daemon, mock } = await gatewayTo(script);
    const client = await daemon.connect(door, { era: 'modern', answers: answersOf('ann') });
    expect((await client.result('server/discover')).supportedVersions).toContain('2026-07-28');
    expect(textOf(await client.result('tools/call', asking))).toContain('ann');
    await listen(client, { resourceSubscriptions: ['a://1'] }, 'mine');
    await mock.waitFor('resources/subscribe');
    await client.notify('notifications/cancelled', { requestId: 'mine' });
    await mock.waitFor('resources/unsubscribe');
  },
);
