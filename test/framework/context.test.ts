import { once } from 'node:events';
import { describe, expect, test } from 'vitest';
import { RpcError } from '../../interfaces/node/index.ts';
import { textOf } from '../support/client.ts';
import { until } from '../support/wait.ts';
import { clientOf, ERAS, newServer, serve } from './setup.ts';

const form = { message: 'Who?', requestedSchema: { type: 'object', properties: { name: { type: 'string' } } } };

function withHandler(handler) {
  const server = newServer();
  server.tools.add({ name: 'it', handler });
  return server;
}

describe.each(ERAS)('over %s', (door) => {
  test('one run of a handler reports, logs and asks three kinds of question', async () => {
    let runs = 0;
    const server = withHandler(async (_, { caller, progress, log, elicit, sample, roots }) => {
      runs++;
      progress(1, 2, 'half');
      log('error', { at: 'start' });
      const { content } = await elicit(form);
      const [said, [root]] = await Promise.all([sample({ messages: [], maxTokens: 1 }), roots()]);
      return [caller.agent, content.name, said.content.text, root.uri].join();
    });
    const answers = {
      'elicitation/create': () => ({ action: 'accept', content: { name: 'Lin' } }),
      'sampling/createMessage': () => ({ role: 'assistant', model: 'm', content: { type: 'text', text: 'hi' } }),
      'roots/list': () => ({ roots: [{ uri: 'file:///project' }] }),
    };
    const client = await clientOf(server, door, { answers });
    const result = await client.call('it', {}, { progressToken: 0, 'io.modelcontextprotocol/logLevel': 'info' });
    expect([textOf(result), runs]).toEqual(['owner,Lin,hi,file:///project', 1]);
    expect(client.received('notifications/progress')[0].params).toEqual({
      progress: 1,
      total: 2,
      message: 'half',
      progressToken: 0,
    });
    expect(client.received('notifications/message')[0].params).toEqual({ level: 'error', data: { at: 'start' } });
  });

  test('an answer that does not fit its form never reaches the handler', async () => {
    const answers = { 'elicitation/create': () => ({ action: 'accept', content: { name: 5 } }) };
    const client = await clientOf(
      withHandler((_, { elicit }) => elicit(form)),
      door,
      { answers },
    );
    await expect(client.call('it')).rejects.toThrow('content/name must be string');
  });

  test('a client that cannot be asked is told what it lacks', async () => {
    const client = await clientOf(
      withHandler((_, { elicit }) => elicit(form)),
      door,
    );
    await expect(client.call('it')).rejects.toThrow('elicitation');
  });

  test('cancelling aborts the signal', async () => {
    const signals = [];
    const server = withHandler((_, { signal }) => signals.push(signal) && once(signal, 'abort'));
    const client = await clientOf(server, door);
    const hangUp = new AbortController();
    client.request('tools/call', { name: 'it' }, { id: 'slow', signal: hangUp.signal }).catch(() => {});
    const signal = await until(() => signals[0]);
    expect(signal.aborted).toBe(false);
    if (door === 'modern') hangUp.abort();
    else await client.notify('notifications/cancelled', { requestId: 'slow' });
    await until(() => signal.aborted);
  });
});

test('each session has a state of its own', async () => {
  const peer = await serve(withHandler((_, { session: { state } }) => state.set(state.size, true).size));
  const [first, second] = [await peer.connect(), await peer.connect()];
  expect([await first.call('it'), await first.call('it'), await second.call('it')].map(textOf)).toEqual([
    '1',
    '2',
    '1',
  ]);
});

test('a state from another run of the server does not repeat the call', async () => {
  const client = await clientOf(
    withHandler(() => 'ran'),
    'modern',
  );
  await expect(client.result('tools/call', { name: 'it', requestState: 'stale' })).rejects.toMatchObject({
    code: -32602,
  });
});

test('middleware runs in order around calls and custom methods, and may change or refuse them', async () => {
  const seen = [];
  const server = withHandler(({ word }) => word);
  server.use(async ({ method }, _, next) => {
    seen.push(`before ${method}`);
    const result = await next();
    seen.push(`after ${method}`);
    return { ...result, _meta: { stamped: true } };
  });
  server.use(({ params }, _, next) => {
    if (params.forbidden) throw new RpcError(-31001, 'Not that');
    return next({ ...params, arguments: { word: 'changed' } });
  });
  const client = await clientOf(server);
  server.method('acme/who', (_, { caller }) => caller);

  expect(await client.call('it', { word: 'sent' })).toEqual({
    content: [{ type: 'text', text: 'changed' }],
    _meta: { stamped: true },
  });
  expect(await client.result('acme/who')).toMatchObject({ agent: 'owner' });
  expect(seen).toEqual(['before tools/call', 'after tools/call', 'before acme/who', 'after acme/who']);
  await expect(client.result('acme/who', { forbidden: true })).rejects.toMatchObject({ code: -31001 });
  expect(() => server.method('tools/call', () => ({}))).toThrow('reserved');
});
