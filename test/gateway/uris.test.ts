// A URI that a client was given leads to the server that gave it.
import { expect, test } from 'vitest';
import { startDaemon } from '../support/daemon.ts';
import { mockServer } from '../support/mock.ts';
import { until } from '../support/wait.ts';
import { announce, CLIENT_ERAS, gatewayToAll } from './setup.ts';

const publishing = (label, ...uris) => ({
  label,
  resources: uris.map((uri) => ({ uri, name: label, run: ({ script, params }) => `${script.label}:${params.uri}` })),
});

test.each(CLIENT_ERAS)(
  'one URI from two servers can be read from both, and ui:// keeps its scheme (%s)',
  async (door) => {
    const uris = ['file:///notes.txt', 'ui://panel/main'];
    const { daemon } = await gatewayToAll({
      a: publishing('a', ...uris),
      b: { ...publishing('b', ...uris), era: 'modern' },
    });
    const client = await daemon.connect(door);
    const listed = (await client.list('resources')).map(({ uri }) => uri);
    expect(listed.filter((uri) => uri.startsWith('ui://'))).toHaveLength(2);
    const read = await Promise.all(
      listed.map(async (uri) => (await client.result('resources/read', { uri })).contents[0]),
    );
    expect(read.map(({ uri }) => uri)).toEqual(listed);
    expect(read.map(({ text }) => text).sort()).toEqual(
      ['a', 'b'].flatMap((label) => uris.map((uri) => `${label}:${uri}`)),
    );
  },
);

const linking = (label, uri) => ({
  label,
  uri,
  tools: [
    { name: 'link', run: ({ script }) => ({ content: [{ type: 'resource_link', name: 'r', uri: script.uri }] }) },
  ],
  methods: { 'resources/read': ({ script, params }) => ({ contents: [{ uri: params.uri, text: script.label }] }) },
});

async function followLinks(client, servers) {
  const links = [];
  for (const server of servers) links.push((await client.call(`${server}__link`)).content[0].uri);
  return Promise.all(links.map(async (uri) => (await client.result('resources/read', { uri })).contents[0].text));
}

test.each(CLIENT_ERAS)('a link to an unlisted resource leads to its producer (%s)', async (door) => {
  const { daemon } = await gatewayToAll({ a: linking('a', 'made://1'), b: linking('b', 'made://2') });
  expect(await followLinks(await daemon.connect(door), ['a', 'b'])).toEqual(['a', 'b']);
});

test('a link leads to its producer although another server lists that URI', async () => {
  const listing = (label) => ({ ...linking(label, 'file:///report'), resources: [{ uri: 'file:///report' }] });
  const { daemon } = await gatewayToAll({ a: listing('a'), b: listing('b') });
  expect(await followLinks(await daemon.connect(), ['a', 'b'])).toEqual(['a', 'b']);
});

test("a tool's ui:// resource is its own server's", async () => {
  const app = (label) => ({
    ...publishing(label, 'ui://app/main'),
    tools: [{ name: 'show', _meta: { ui: { resourceUri: 'ui://app/main' } } }],
  });
  const client = await (await gatewayToAll({ a: app('a'), b: app('b') })).daemon.connect();
  const read = async ({ _meta }) =>
    (await client.result('resources/read', { uri: _meta.ui.resourceUri })).contents[0].text;
  expect(await Promise.all((await client.list()).map(read))).toEqual(['a:ui://app/main', 'b:ui://app/main']);
});

const textAt = async (client, uri) => (await client.result('resources/read', { uri })).contents[0].text;

test.each([
  ['file:///{path}', 'file:///{path}'],
  ['file:///{path}', 'file:///{name}'],
  ['file:///{+path}', 'file:///{folder}.txt'],
])('the templates %s and %s each lead to their own server', async (first, second) => {
  const offering = (label, uriTemplate) => ({ ...linking(label), resourceTemplates: [{ uriTemplate }] });
  const client = await (await gatewayToAll({ a: offering('a', first), b: offering('b', second) })).daemon.connect();
  const filledIn = (await client.list('resourceTemplates')).map(({ uriTemplate }) =>
    uriTemplate.replace(/\{.*?\}(\.txt)?/, 'notes.txt'),
  );
  expect(await Promise.all(filledIn.map((uri) => textAt(client, uri)))).toEqual(['a', 'b']);
});

test('a listed URI keeps its server when another server comes to list it too', async () => {
  const uri = 'file:///notes.txt';
  const a = await mockServer({ ...linking('a'), resources: [], transport: 'http' });
  const b = await mockServer({ ...linking('b'), resources: [{ uri }] });
  const client = await (await startDaemon({ mcpServers: { a: a.config, b: b.config } })).connect();
  expect((await client.list('resources')).map((resource) => resource.uri)).toEqual([uri]);
  a.server.mock.script.resources.push({ uri });
  await until(async () => {
    a.server.mock.announce('notifications/resources/list_changed');
    return (await client.list('resources')).length === 2;
  });
  expect(await textAt(client, uri)).toBe('b');
});

test('an update to a URI that two servers have goes to the subscriber of that server, under the URI it knows', async () => {
  const uri = 'file:///notes.txt';
  const script = { tools: [announce], resources: [{ uri }] };
  const client = await (await gatewayToAll({ a: script, b: script })).daemon.connect('socket');
  const ofB = (await client.list('resources'))[1].uri;
  await client.result('resources/subscribe', { uri: ofB });
  for (const server of ['a', 'b'])
    await client.call(`${server}__announce`, { method: 'notifications/resources/updated', params: { uri } });
  expect(client.received('notifications/resources/updated').map(({ params }) => params.uri)).toEqual([ofB]);
});
