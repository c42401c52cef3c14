// Several callers on one instance of a server: nothing of one may reach another.
import { describe, expect, test } from 'vitest';
import { textOf } from '../support/client.ts';
import { exchange } from '../support/http.ts';
import { SERVER_KINDS, tools } from '../support/mock.ts';
import { until } from '../support/wait.ts';
import { announce, answersOf, ask, FORM, gatewayTo, startCall } from './setup.ts';

async function shared(script, door = 'http') {
  const gateway = await gatewayTo(script, { scope: 'shared' });
  const connect = (agent) => gateway.connectAs(agent, door, { answers: answersOf(agent) });
  return { ...gateway, ann: await connect('ann'), bob: await connect('bob') };
}

const failed = (reply) => Boolean(reply.error ?? reply.result.isError);

test.each(SERVER_KINDS)(
  'equal ids and progress tokens find their owners (%s server over %s)',
  async (era, transport) => {
    const run = async (call) => {
      await call.gather(2);
      call.progress(call.args.n);
      return String(call.args.n);
    };
    const { ann, bob, mock } = await shared({ era, transport, tools: [{ name: 'meet', run }] });
    const meet = (client, n) =>
      client.request('tools/call', { name: 'm__meet', arguments: { n }, _meta: { progressToken: 0 } }, { id: 0 });
    const replies = await Promise.all([meet(ann, 1), meet(bob, 2)]);
    expect(replies.map(({ result }) => textOf(result))).toEqual(['1', '2']);
    expect(ann.received('notifications/progress').map(({ params }) => params)).toEqual([
      { progressToken: 0, progress: 1 },
    ]);
    expect(bob.received('notifications/progress').map(({ params }) => params)).toEqual([
      { progressToken: 0, progress: 2 },
    ]);
    expect(mock.pids()).toHaveLength(1);
  },
);

test("a cancellation ends only its sender's call, and the late reply is dropped", async () => {
  const script = { answersLate: true, tools: [{ name: 'meet', run: (call) => call.gather(3) }, tools.echo] };
  const { ann, bob, mock } = await shared(script, 'ws');
  const cancel = startCall(ann, 'm__meet', { id: 0, args: { by: 'ann' } });
  const bobs = bob.request('tools/call', { name: 'm__meet' }, { id: 0 });
  await mock.waitFor('tools/call', 2);
  cancel();
  const { params } = await mock.waitFor('notifications/cancelled');
  expect(mock.received('tools/call').find(({ id }) => id === params.requestId).params.arguments).toEqual({ by: 'ann' });
  await bob.call('m__meet');
  expect(failed(await bobs)).toBe(false);
  await ann.call('m__echo');
  expect(ann.messages.filter(({ id, method }) => id === 0 && !method)).toEqual([]);
});

describe("a legacy server's request", () => {
  const run = async (call) => {
    await call.gather(2);
    return (await call.ask('elicitation/create', { ...call.args.form, message: call.args.by })).content.name;
  };
  const both = ({ ann, bob }) =>
    Promise.all(
      Object.entries({ ann, bob }).map(([by, client]) =>
        client.request('tools/call', { name: 'm__t', arguments: { by, form: FORM } }),
      ),
    );

  test('goes to the caller on whose HTTP stream it came', async () => {
    const replies = await both(await shared({ transport: 'http', tools: [{ name: 't', run }] }));
    expect(replies.map(({ result }) => textOf(result))).toEqual(['ann', 'bob']);
  });

  test.each(['stdio', 'sse'])('is never guessed at over %s, while two callers wait', async (transport) => {
    const gateway = await shared({ transport, tools: [{ name: 't', run }] });
    await both(gateway);
    for (const name of ['ann', 'bob']) {
      expect(gateway[name].received('elicitation/create').filter(({ params }) => params.message !== name)).toEqual([]);
    }
  });

  test('is not put to the next caller after its own has cancelled', async () => {
    const { ann, bob, mock } = await shared({
      tools: [
        { name: 't', run },
        { name: 'other', run: (call) => call.gather(2).then(() => call.sleep(50)) },
      ],
    });
    const cancel = startCall(ann, 'm__t', { args: { by: 'ann', form: FORM } });
    await mock.waitFor('tools/call');
    cancel();
    await mock.waitFor('notifications/cancelled');
    await bob.call('m__other');
    expect(bob.received('elicitation/create')).toEqual([]);
  });

  test.each(['http', 'sse', 'ws'])('goes to the only caller, through %s', async (door) => {
    const { ann, bob } = await shared({ tools: [ask] }, door);
    for (const [name, client] of Object.entries({ ann, bob })) {
      expect(textOf(await client.call('m__ask', { method: 'elicitation/create', params: FORM }))).toContain(name);
      expect(client.received('elicitation/create')).toHaveLength(1);
    }
  });

  test('cannot be answered by another client', async () => {
    const { bob, connectAs } = await shared({ tools: [ask] }, 'ws');
    const forged = async () => {
      const { id } = ann.received('elicitation/create')[0];
      await bob.send(JSON.stringify({ jsonrpc: '2.0', id, result: { action: 'accept', content: { name: 'bob' } } }));
      await bob.result('ping');
      return { action: 'decline' };
    };
    const ann = await connectAs('ann', 'ws', { answers: { 'elicitation/create': forged } });
    expect(textOf(await ann.call('m__ask', { method: 'elicitation/create', params: FORM }))).toBe(
      '{"action":"decline"}',
    );
  });

  test('is refused when the caller lacks the capability or a way back, and ping is answered for it', async () => {
    const { daemon } = await gatewayTo({ tools: [ask] });
    for (const door of ['http', 'rpc']) {
      const client = await daemon.connect(door);
      const reply = await client.request('tools/call', {
        name: 'm__ask',
        arguments: { method: 'elicitation/create', params: FORM },
      });
      expect(reply.error.message).toContain('The client refused');
      expect(textOf(await client.call('m__ask', { method: 'ping' }))).toBe('{}');
      expect(client.messages.filter(({ method }) => method)).toEqual([]);
    }
  });
});

test("a shared server never gets one client's roots", async () => {
  const { ann, mock } = await shared({ tools: [ask] });
  await ann.request('tools/call', { name: 'm__ask', arguments: { method: 'roots/list' } });
  expect(mock.received().filter(({ text }) => text.includes('file:///ann'))).toEqual([]);
});

test('each client hears logs at its own level, and never those of a call that is not its own', async () => {
  const run = (call) => void ['debug', 'error'].map((level) => call.log(level, call.args.by));
  const { ann, bob } = await shared({ tools: [{ name: 'logs', run }] }, 'ws');
  await ann.result('logging/setLevel', { level: 'debug' });
  await bob.result('logging/setLevel', { level: 'error' });
  await bob.call('m__logs', { by: 'bob' });
  await ann.call('m__logs', { by: 'ann' });
  await bob.result('ping');
  const heard = (client) =>
    client.received('notifications/message').map(({ params }) => `${params.level} ${params.data}`);
  expect(heard(ann)).toEqual(['debug ann', 'error ann']);
  expect(heard(bob)).toEqual(['error bob']);
});

test('subscriptions are counted, and end with the last subscriber', async () => {
  const { ann, bob, mock } = await shared({ tools: [announce], resources: [{ uri: 'a://1' }] }, 'ws');
  const params = { uri: 'a://1' };
  for (const client of [ann, ann, bob]) await client.result('resources/subscribe', params);
  await ann.result('resources/unsubscribe', params);
  await ann.call('m__announce', { method: 'notifications/resources/updated', params });
  await bob.waitFor('notifications/resources/updated');
  await ann.result('ping');
  expect(ann.received('notifications/resources/updated')).toEqual([]);
  expect(mock.received('resources/unsubscribe')).toEqual([]);
  await bob.close();
  await mock.waitFor('resources/unsubscribe');
});

test('a server that dies fails its calls, which are not sent again, and is subscribed to anew', async () => {
  const { ann, bob, mock } = await shared({ tools: [tools.hang, tools.exit, announce], resources: [{ uri: 'a://1' }] });
  const params = { uri: 'a://1' };
  await ann.result('resources/subscribe', params);
  const hanging = ann.request('tools/call', { name: 'm__hang' });
  await mock.waitFor('tools/call');
  expect((await bob.call('m__exit')).isError).toBe(true);
  expect((await hanging).result.isError).toBe(true);
  await until(async () => {
    await bob.call('m__announce', { method: 'notifications/resources/updated', params });
    return ann.received('notifications/resources/updated').length > 0;
  });
  expect(mock.received('tools/call').filter(({ params }) => params.name !== 'announce')).toHaveLength(2);
});

test("a server's 404 and 401 are the gateway's to handle", async () => {
  const intercept = (request, response, state) =>
    state.locked && request.method === 'POST' && response.writeHead(401).end();
  const { ann, mock } = await shared({ transport: 'http', intercept });
  await ann.call('m__echo');
  mock.server.mock.sessions.clear();
  expect(textOf(await ann.call('m__echo'))).toBe('{}');
  mock.server.mock.state.locked = true;
  const reply = await ann.request('tools/call', { name: 'm__echo' });
  expect([reply.status, reply.result.isError]).toEqual([200, true]);
});

test('a session belongs to its agent', async () => {
  const { ann, bob, daemon } = await shared();
  const headers = { ...ann.door.session, authorization: `Bearer ${bob.options.token}` };
  const body = { jsonrpc: '2.0', id: 1, method: 'ping' };
  expect([403, 404]).toContain((await exchange(`${daemon.url}/mcp`, { headers, body })).status);
  await exchange(`${daemon.url}/mcp`, { headers, method: 'DELETE' });
  expect(await ann.result('ping')).toEqual({});
});

test('a question that the server withdraws is withdrawn from the client', async () => {
  const run = async (call) => {
    call.send(JSON.stringify({ jsonrpc: '2.0', id: 'q', method: 'elicitation/create', params: call.args }));
    await call.gather(2);
    call.notify('notifications/cancelled', { requestId: 'q' });
  };
  const { daemon } = await gatewayTo({
    tools: [
      { name: 'ask', run },
      { name: 'go', run: (call) => call.gather(2) },
    ],
  });
  const client = await daemon.connect('socket', { answers: { 'elicitation/create': () => new Promise(() => {}) } });
  const asking = client.call('m__ask', FORM);
  const { id } = await client.waitFor('elicitation/create');
  await Promise.all([client.call('m__go'), asking]);
  await client.result('ping');
  expect(client.received('notifications/cancelled').map(({ params }) => params.requestId)).toEqual([id]);
});
