import { describe, expect, test } from 'vitest';
import { LIMITS } from '../../services/core/limits.ts';
import { CODES } from '../../services/core/protocol/errors.ts';
import { modern, NEVER, pass, says, wired } from './wired.ts';

const FORM = { message: 'Which?', requestedSchema: { type: 'object' } };
const ACCEPTED = { action: 'accept', content: {} };

/** A server whose tool asks one question, and returns the reply that it got. */
const asking = (method, params) => ({
  on: { 'tools/call': async (_, server) => ({ content: [], reply: await server.request(method, params) }) },
});

describe('a legacy client', () => {
  test.each([
    ['sampling with tools', 'sampling/createMessage', { tools: [] }, { sampling: {} }],
    ['a form', 'elicitation/create', FORM, { elicitation: { url: {} } }],
    ['a question that MCP does not have', 'secrets/list', {}, { sampling: {} }],
  ])('is not asked for %s, which it has not declared', async (_, method, params, capabilities) => {
    const client = await (await wired({ m: asking(method, params) })).connect({ hello: { capabilities } });
    expect((await client.call('m__t')).result.reply.error.code).toBe(CODES.methodNotFound);
    expect(client.heard(method)).toEqual([]);
  });

  test('that refuses has its own error passed to the server', async () => {
    const error = { code: -1, message: 'The user said no', data: { why: 'cost' } };
    const { connect } = await wired({ m: asking('sampling/createMessage', { tools: [] }) });
    const on = { 'sampling/createMessage': () => Promise.reject(error) };
    const client = await connect({ on, hello: { capabilities: { sampling: { tools: {} } } } });
    expect((await client.call('m__t')).result.reply.error).toEqual(error);
  });

  test('has ten minutes to answer, however short the timeout of the call, and is then told not to', async () => {
    const { connect } = await wired({ m: { ...asking('elicitation/create', FORM), settings: { timeoutMs: 20_000 } } });
    const client = await connect({ on: { 'elicitation/create': () => NEVER } });
    const call = client.call('m__t');
    await pass(LIMITS.inputMs - 1);
    expect(client.heard('notifications/cancelled')).toEqual([]);
    await pass(1);
    expect((await call).result.reply.error.message).toBe('The client did not answer in time');
    expect(client.heard('notifications/cancelled')).toHaveLength(1);
  });

  test.each([
    ['agent', { result: ACCEPTED }],
    ['shared', { error: { code: CODES.internal } }],
  ])('is asked between calls only by a server of its own (scope %s)', async (scope, expected) => {
    const { connect, servers } = await wired({ m: { scope } });
    await (await connect({ on: { 'elicitation/create': () => ACCEPTED } })).call('m__t');
    expect(await servers.m.request('elicitation/create', FORM)).toMatchObject(expected);
  });

  test('that answers roots/list with something else has no roots', async () => {
    const { connect } = await wired({ m: { ...asking('roots/list'), scope: 'agent' } });
    const client = await connect({ on: { 'roots/list': () => ({ roots: '/home' }) } });
    expect((await client.call('m__t')).result.reply.result).toEqual({ roots: [] });
  });

  test("is asked a modern server's question whose params are null", async () => {
    const wanted = { resultType: 'input_required', inputRequests: { k: { method: 'roots/list', params: null } } };
    const call = ({ inputResponses }) => (inputResponses ? { content: [], inputResponses } : wanted);
    const { connect } = await wired({ m: { era: 'modern', on: { 'tools/call': call } } });
    const client = await connect({ on: { 'roots/list': () => ({ roots: [] }) } });
    expect((await client.call('m__t')).result.inputResponses).toEqual({ k: { roots: [] } });
  });
});

describe('a modern client, whose call to a legacy server is parked', () => {
  async function parked(script) {
    const { connect, servers } = await wired({ m: script });
    const client = await connect({ hello: false, stateless: true });
    const send = async (more) => {
      const reply = client.request('tools/call', modern({ name: 'm__t', ...more }));
      await pass(1);
      return reply;
    };
    return { send, server: servers.m, first: (await send()).result };
  }

  test('is asked again if it comes back without the answer, and the call still runs once', async () => {
    const { send, server, first } = await parked(asking('elicitation/create', FORM));
    const [key] = Object.keys(first.inputRequests);
    const second = (await send({ requestState: first.requestState, inputResponses: { [key]: 'yes' } })).result;
    expect(second.inputRequests).toEqual(first.inputRequests);
    const { result } = await send({ requestState: second.requestState, inputResponses: { [key]: ACCEPTED } });
    expect(result.reply.result).toEqual(ACCEPTED);
    expect(server.heard('tools/call')).toHaveLength(1);
  });

  test.each([
    ['result', () => says('went on'), { result: says('went on') }],
    ['error', () => Promise.reject({ code: 7, message: 'gave up' }), { error: { code: 7 } }],
  ])('gets the %s of a server that did not wait', async (_, end, expected) => {
    async function call(_params, server) {
      void server.request('elicitation/create', FORM);
      await new Promise((resolve) => setTimeout(resolve, 1000));
      return end();
    }
    const { send, first } = await parked({ on: { 'tools/call': call } });
    await pass(1000);
    expect(await send({ requestState: first.requestState })).toMatchObject(expected);
  });

  test('cannot make the call run again with a state that was not issued', async () => {
    const { send, server } = await parked({});
    expect((await send({ requestState: 'made up' })).error.message).toContain('was not issued here');
    expect(server.heard('tools/call')).toHaveLength(1);
  });
});
