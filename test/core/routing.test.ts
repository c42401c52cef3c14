import { expect, test } from 'vitest';
import { says, wired } from './wired.ts';

const listing = (...uris) => ({ resources: uris.map((uri) => ({ uri, name: uri })) });

test('an unlisted URI goes to the one server that uses its scheme, and is never guessed between two', async () => {
  const { connect, servers } = await wired({ a: listing('db://1', 'file:///a'), b: listing('file:///b') });
  const client = await connect();
  expect(await client.request('resources/read', { uri: 'db://2' })).toHaveProperty('result');
  for (const uri of ['file:///c', 'ftp://d']) {
    expect((await client.request('resources/read', { uri })).error.message).toContain('not found');
  }
  expect(servers.a.heard('resources/read')).toEqual([{ uri: 'db://2' }]);
  expect(servers.b.heard('resources/read')).toEqual([]);
});

test("a resource embedded in a result or a prompt leads back to its server, though its URI is another's", async () => {
  const uri = 'file:///a#part';
  const embedded = { type: 'resource', resource: { uri, text: 'from b' } };
  const on = {
    'tools/call': () => ({ content: [...says('See').content, embedded] }),
    'prompts/get': () => ({ messages: [{ role: 'user', content: embedded }] }),
  };
  const { connect, servers } = await wired({ a: listing(uri), b: { prompts: [{ name: 'p' }], on } });
  const client = await connect();
  const { content } = (await client.call('b__t')).result;
  const { messages } = (await client.request('prompts/get', { name: 'b__p' })).result;
  expect(content).toEqual([...says('See').content, messages[0].content]);
  await client.request('resources/read', { uri: content[1].resource.uri });
  expect(servers.b.heard('resources/read')).toEqual([{ uri }]);
  expect(servers.a.heard('resources/read')).toEqual([]);
});

test('of the patterns that configure a tool, the most specific has the say, whatever their order', async () => {
  const tools = ['get_a', 'get_b', 'put'].map((name) => ({ name, inputSchema: { type: 'object' } }));
  const settings = { tools: { get_b: { disabled: true }, 'get_*': { disabled: false }, '*': { disabled: true } } };
  const client = await (await wired({ m: { tools, settings } })).connect();
  expect((await client.request('tools/list')).result.tools.map(({ name }) => name)).toEqual(['m__get_a']);
});
