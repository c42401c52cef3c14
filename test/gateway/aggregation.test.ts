// Tools, prompts, resources, templates and completion of several servers, as one server.
import { beforeAll, describe, expect, test } from 'vitest';
import { DOORS, textOf } from '../support/client.ts';
import { SERVER_KINDS, tools } from '../support/mock.ts';
import { until } from '../support/wait.ts';
import { CLIENT_ERAS, gatewayTo, gatewayToAll, listen, startCall } from './setup.ts';

const inputSchema = {
  type: 'object',
  properties: { city: { type: 'string' }, days: { type: 'integer', default: 1 } },
  required: ['city'],
};
const scriptOf = (label, era) => ({
  label,
  era,
  pageSize: 2,
  tools: [
    { ...tools.echo, inputSchema },
    { name: 'steps', run: (call) => void [1, 2, 3].map((step) => call.progress(step, 3)) },
    tools.hang,
  ],
  prompts: ['p1', 'p2', 'p3'].map((name) => ({ name, run: ({ script, args }) => `${script.label} ${args.topic}` })),
  resources: [1, 2, 3].map((n) => ({ uri: `${label}://doc/${n}`, run: ({ params }) => params.uri })),
  resourceTemplates: [{ uriTemplate: `${label}://city/{name}`, run: ({ params }) => params.uri }],
  methods: {
    'completion/complete': ({ script, params }) => ({
      completion: { values: [script.label, params.ref.name ?? params.ref.uri] },
    }),
  },
});

const shared = {};
beforeAll(
  async () =>
    void Object.assign(shared, await gatewayToAll({ a: scriptOf('a', 'legacy'), b: scriptOf('b', 'modern') })),
);

describe.each(DOORS)('through %s', (door) => {
  beforeAll(async () => void Object.assign(shared, { client: await shared.daemon.connect(door) }));

  test('lists hold every page of every server, in order', async () => {
    const { client } = shared;
    const ofBoth = (...patterns) =>
      ['a', 'b'].flatMap((server) => patterns.map((pattern) => pattern.replace('*', server)));
    expect(await client.toolNames()).toEqual(ofBoth('*__echo', '*__steps', '*__hang'));
    expect((await client.list('prompts')).map(({ name }) => name)).toEqual(ofBoth('*__p1', '*__p2', '*__p3'));
    expect((await client.list('resources')).map(({ uri }) => uri)).toEqual(
      ofBoth('*://doc/1', '*://doc/2', '*://doc/3'),
    );
    expect((await client.list('resourceTemplates')).map(({ uriTemplate }) => uriTemplate)).toEqual(
      ofBoth('*://city/{name}'),
    );
  });

  test.each(['a', 'b'])('prompts, resources, templates and completion reach server %s', async (server) => {
    const { client } = shared;
    const prompt = await client.result('prompts/get', { name: `${server}__p3`, arguments: { topic: 'tea' } });
    expect(prompt.messages[0].content.text).toBe(`${server} tea`);
    for (const uri of [`${server}://doc/3`, `${server}://city/%E8%8B%8F%E5%B7%9E`]) {
      expect((await client.result('resources/read', { uri })).contents).toEqual([{ uri, text: uri }]);
    }
    const complete = async (ref) =>
      (await client.result('completion/complete', { ref, argument: { name: 'x', value: '' } })).completion.values;
    expect(await complete({ type: 'ref/prompt', name: `${server}__p1` })).toEqual([server, 'p1']);
    expect(await complete({ type: 'ref/resource', uri: `${server}://city/{name}` })).toEqual([
      server,
      `${server}://city/{name}`,
    ]);
  });

  test('arguments are validated, and neither filled in nor coerced', async () => {
    const { client, mocks } = shared;
    const before = mocks.a.received('tools/call').length;
    for (const [args, field] of [
      [{}, 'city'],
      [{ city: 7 }, 'city'],
      [{ city: 'x', days: '2' }, 'days'],
    ]) {
      const result = await client.call('a__echo', args);
      expect([result.isError, textOf(result)]).toEqual([true, expect.stringContaining(field)]);
    }
    expect(mocks.a.received('tools/call')).toHaveLength(before);
    expect(textOf(await client.call('a__echo', { city: 'x' }))).toBe('{"city":"x"}');
  });

  test.skipIf(door === 'rpc').each(['a', 'b'])(
    'progress from server %s comes in order, before the result',
    async (server) => {
      await shared.client.call(`${server}__steps`, {}, { progressToken: server });
      const heard = shared.client
        .received('notifications/progress')
        .filter(({ params }) => params.progressToken === server);
      expect(heard.map(({ params }) => params.progress)).toEqual([1, 2, 3]);
    },
  );

  test.skipIf(door === 'rpc')('a cancellation reaches the server under its own id', async () => {
    const { client, mocks } = shared;
    const cancel = startCall(client, 'a__hang', { args: { door } });
    const { id, pid } = await until(() =>
      mocks.a.received('tools/call').find(({ params }) => params.arguments?.door === door),
    );
    cancel();
    await until(() =>
      mocks.a
        .received('notifications/cancelled')
        .some((notice) => notice.pid === pid && notice.params.requestId === id),
    );
  });
});

test.each(SERVER_KINDS)(
  'additions to a %s server over %s are listed by the time they are announced',
  async (era, transport) => {
    const run = (call) => {
      call.script[call.args.kind].push({ name: 'new', uri: call.args.kind === 'resources' ? 'a://new' : undefined });
      call.announce(`notifications/${call.args.kind}/list_changed`);
    };
    const { daemon, mock } = await gatewayTo({
      era,
      transport,
      tools: [{ name: 'grow', run }],
      prompts: [],
      resources: [],
    });
    const clients = await Promise.all(CLIENT_ERAS.map((door) => daemon.connect(door)));
    await clients[0].toolNames();
    await listen(clients[1], { toolsListChanged: true, promptsListChanged: true, resourcesListChanged: true });
    if (transport === 'http') await mock.waitFor(era === 'modern' ? 'subscriptions/listen' : 'mock/GET');

    for (const kind of ['tools', 'prompts', 'resources']) {
      for (const client of clients) client.messages.length = 0;
      await clients[0].call('m__grow', { kind });
      for (const client of clients) {
        await client.waitFor(`notifications/${kind}/list_changed`);
        expect((await client.list(kind)).at(-1).name).toMatch(/new$/);
      }
    }
  },
);

test('a schema that cannot be compiled leaves its tool callable, and each dialect is read as itself', async () => {
  const tuple = (keyword) => ({
    type: 'object',
    properties: { pair: { type: 'array', [keyword]: [{ type: 'string' }] } },
  });
  const schemas = {
    broken: { type: 'object', properties: { pair: { $ref: '#/$defs/absent' } } },
    draft7: { $schema: 'http://json-schema.org/draft-07/schema#', $id: 'https://example.com/same', ...tuple('items') },
    current: { $id: 'https://example.com/same', ...tuple('prefixItems') },
    again: { $id: 'https://example.com/same', ...tuple('prefixItems'), 'x-vendor': 1 },
  };
  const { daemon } = await gatewayTo({
    tools: Object.entries(schemas).map(([name, inputSchema]) => ({ name, inputSchema })),
  });
  const client = await daemon.connect();
  for (const name of Object.keys(schemas)) {
    expect((await client.call(`m__${name}`, { pair: ['a'] })).isError, name).toBeUndefined();
    expect(Boolean((await client.call(`m__${name}`, { pair: [1] })).isError), name).toBe(name !== 'broken');
  }
});
