// Well-formed messages, each with one part replaced by something of another shape, through the whole core.
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { META } from '../../services/core/protocol/revisions.ts';
import { modern, pass, says, tool, wired } from '../core/wired.ts';
import { seeded } from './text.ts';

const ODD = [
  undefined,
  null,
  true,
  0,
  -1,
  1.5,
  1e21,
  '',
  'x',
  '__proto__',
  '\ud800',
  [],
  [null],
  [[]],
  {},
  { a: null },
];

function pathsIn(value) {
  if (typeof value !== 'object' || value === null) return [];
  return Object.keys(value).flatMap((key) => [[key], ...pathsIn(value[key]).map((path) => [key, ...path])]);
}

const replaced = (value, [key, ...rest], part) =>
  key === undefined ? part : Object.assign(structuredClone(value), { [key]: replaced(value[key], rest, part) });

const damaged = (value) =>
  fc.tuple(fc.constantFrom(...pathsIn(value)), fc.constantFrom(...ODD)).map((damage) => replaced(value, ...damage));
const oneDamaged = (pairs) => fc.oneof(...pairs.map(([name, value]) => fc.tuple(fc.constant(name), damaged(value))));

const uri = 'file:///a';
const schema = { type: 'object', properties: { a: { type: 'string', 'x-mcp-header': 'A' } }, required: ['a'] };
const described = { title: 'T', description: 'D', icons: [{ src: 'data:,' }], _meta: {} };
const link = { type: 'resource_link', uri, name: 'a' };
const LISTS = {
  tools: [tool('t', { ...described, inputSchema: schema, outputSchema: schema, annotations: { readOnlyHint: true } })],
  prompts: [{ name: 'p', ...described, arguments: [{ name: 'a', required: true }] }],
  resources: [{ uri, name: 'a', size: 1, annotations: { audience: ['user'] } }],
  templates: [{ uriTemplate: 'file:///{path}', name: 'any' }],
};

const _meta = { progressToken: 1, [META.logLevel]: 'info' };
const USES = [
  ['tools/call', { name: 'm__t', arguments: { a: 'x' }, _meta }],
  ['prompts/get', { name: 'm__p', arguments: { a: 'x' } }],
  ['resources/read', { uri }],
  ['completion/complete', { ref: { type: 'ref/prompt', name: 'm__p' }, argument: { name: 'a', value: '' } }],
  ['completion/complete', { ref: { type: 'ref/resource', uri }, argument: { name: 'path', value: '' } }],
  ...['tools', 'prompts', 'resources', 'resources/templates'].map((kind) => [`${kind}/list`, { cursor: '' }]),
];
const REQUESTS = [
  ...USES,
  ...USES.slice(0, 3).map(([method, params]) => [method, modern({ ...params, inputResponses: { k: {} } })]),
  ['initialize', { protocolVersion: '2025-03-26', capabilities: { roots: {}, elicitation: { form: {} } } }],
  ['logging/setLevel', { level: 'info' }],
  ['resources/subscribe', { uri }],
  ['ohmcp/provider.set', { tools: LISTS.tools }],
  ['ohmcp/limits.set', { agent: 'bot', perMinute: 60, burst: 5, maxInFlight: 2 }],
  ['ohmcp/policy.explain', { agent: 'bot', tool: 'm.t', arguments: { a: 'x' } }],
  ['ohmcp/cache.invalidate', { server: 'm', tool: 'm.t', arguments: { a: 'x' } }],
  ['ohmcp/changes.accept', { server: 'm', tool: 't', after: {} }],
  ['ohmcp/servers.set', { name: 'm', enabled: true }],
  ['ohmcp/servers.restart', { name: 'm' }],
  ['ohmcp/approvals.decide', { id: 'x', approve: true }],
  ['ohmcp/agents.remove', { name: 'bot' }],
];

const fresh = { ttlMs: 1000, cacheScope: 'public', _meta: {} };
const question = { method: 'elicitation/create', params: { mode: 'form', message: 'Which?' } };
const ANSWERS = [
  ['tools/list', { tools: LISTS.tools, nextCursor: 'next', ...fresh }],
  ['prompts/list', { prompts: LISTS.prompts }],
  ['resources/list', { resources: LISTS.resources }],
  ['resources/templates/list', { resourceTemplates: LISTS.templates }],
  ['tools/call', { content: [link, { type: 'resource', resource: { uri } }], structuredContent: {}, isError: false }],
  ['tools/call', { resultType: 'input_required', inputRequests: { k: question }, requestState: 's' }],
  ['prompts/get', { messages: [{ role: 'user', content: link }] }],
  ['resources/read', { contents: [{ uri, text: 'a' }], ...fresh }],
  ['initialize', { protocolVersion: '2025-06-18', capabilities: { tools: {}, resources: {} }, instructions: 'Hi' }],
];

const agents = { bot: { allow: ['m'], provide: true, rules: [{ tool: 'm.t', arguments: { required: ['a'] } }] } };

/** The reply, once any time limit has had its say. */
async function answered(reply) {
  let found;
  void reply.then((value) => (found = value));
  for (let waits = 0; !found && waits < 20; waits++) await pass(waits && 30_000);
  expect(found).toBeDefined();
  return found;
}

test('a request with any part of the wrong shape is answered, and is never a fault of the broker', async () => {
  const property = fc.asyncProperty(oneDamaged(REQUESTS), fc.boolean(), async ([method, params], isOwner) => {
    const { connect, logged } = await wired({ m: LISTS }, { agents });
    const client = await connect({ agent: isOwner ? undefined : 'bot' });
    await answered(client.request(method, params));
    expect(logged.error).toEqual([]);
    expect((await answered((await connect()).call('m__t', { a: 'x' }))).result).toEqual(says('t'));
    vi.clearAllTimers();
  });
  await fc.assert(property, seeded(100));
});

test("a server's answer with any part of the wrong shape is no fault of the broker, and spoils no other server", async () => {
  const era = fc.constantFrom('legacy', 'modern');
  const property = fc.asyncProperty(oneDamaged(ANSWERS), era, async ([answering, answer], serverEra) => {
    const m = { ...LISTS, era: serverEra, on: { [answering]: () => answer } };
    const { connect, logged } = await wired({ other: { resources: LISTS.resources }, m });
    const old = await connect({ hello: { protocolVersion: '2024-11-05' }, on: { [question.method]: () => ({}) } });
    for (const [method, params] of [...USES, ['resources/read', { uri: `${uri}#ohmcp-server=m` }]]) {
      await answered(old.request(method, params));
      await answered(old.request(method, modern(params)));
    }
    expect(logged.error).toEqual([]);
    expect((await old.request('tools/list')).result.tools).toContainEqual(tool('other__t'));
    vi.clearAllTimers();
  });
  await fc.assert(property, seeded(60));
});

test("whatever a server says in the middle of a call, the call's result arrives", async () => {
  const remarks = oneDamaged(
    [
      { method: 'notifications/progress', params: { progressToken: 1, progress: 1 } },
      { method: 'notifications/message', params: { level: 'error', data: 'x' } },
      { method: 'notifications/resources/updated', params: { uri, _meta: {} } },
      { method: 'notifications/cancelled', params: { requestId: 'q' } },
      { method: 'notifications/elicitation/complete', params: { elicitationId: 'e' } },
      { id: 'q', ...question },
      { id: 'q', method: 'roots/list', params: {} },
      { id: 'q', error: { code: 1, message: 'x' } },
    ].map((remark) => ['', remark]),
  );
  const property = fc.asyncProperty(remarks, async ([, remark]) => {
    const call = (_, server) => server.send(remark) ?? says('done');
    const { connect, logged } = await wired({ m: { ...LISTS, on: { 'tools/call': call } } });
    const client = await connect();
    await client.request('resources/subscribe', { uri });
    expect((await answered(client.request(...USES[0]))).result).toEqual(says('done'));
    expect(logged.error).toEqual([]);
    vi.clearAllTimers();
  });
  await fc.assert(property, seeded(60));
});
