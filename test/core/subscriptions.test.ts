import { expect, test } from 'vitest';
import { modern, pass, wired } from './wired.ts';

const UPDATED = 'notifications/resources/updated';
const uri = 'file:///notes/';
const resources = [{ uri, name: 'notes' }];

async function subscribed(script, grant = { allow: ['m'] }) {
  const { connect, servers } = await wired({ m: { resources, ...script } }, { agents: { bot: grant } });
  const client = await connect({ agent: 'bot' });
  return { client, server: servers.m, reply: client.request('resources/subscribe', { uri }) };
}

test('an update to a part of a folder is passed on, unless the agent may not see that part', async () => {
  const { client, server, reply } = await subscribed({}, { allow: ['m'], deny: ['m.file:///notes/secret*'] });
  await reply;
  for (const path of ['notes/a', 'notes/secret.txt', 'notes-2/a'])
    await server.notify(UPDATED, { uri: `file:///${path}` });
  expect(client.heard(UPDATED)).toEqual([{ uri: 'file:///notes/a' }]);
});

test('a subscription that is dropped before the server has accepted it does not stay on the server', async () => {
  const slowly = () => new Promise((resolve) => setTimeout(resolve, 100, {}));
  const { client, server } = await subscribed({ on: { 'resources/subscribe': slowly } });
  await pass(50);
  await client.request('resources/unsubscribe', { uri });
  await pass(50);
  expect(server.heard('resources/unsubscribe')).toEqual([{ uri }]);
});

test('a subscription that is dropped after its server crashed is not renewed', async () => {
  const { client, server, reply } = await subscribed({});
  await reply;
  server.crash();
  await client.request('resources/unsubscribe', { uri });
  await pass(60_000);
  expect(server.heard('resources/subscribe')).toHaveLength(1);
  expect(client.heard(UPDATED)).toEqual([]);
});

test("when a modern server's stream drops, it is opened again, and the subscriber is told to read afresh", async () => {
  const { client, server, reply } = await subscribed({ era: 'modern' });
  await reply;
  const { id } = server.messages.findLast(({ method }) => method === 'subscriptions/listen');
  const opened = server.heard('subscriptions/listen').length;
  server.send({ id, result: {} });
  await pass(1000);
  const reopened = server.heard('subscriptions/listen').slice(opened);
  expect(reopened).toMatchObject([{ notifications: { resourceSubscriptions: [uri] } }]);
  expect(client.heard(UPDATED)).toEqual([{ uri }]);
});

test.each([
  ['legacy', { 'resources/subscribe': undefined }],
  ['modern', { 'subscriptions/listen': undefined }],
])('a %s server that has no subscriptions is not asked again and again', async (era, on) => {
  const { server, reply } = await subscribed({ era, on });
  expect((await reply).result).toEqual({});
  const { length } = server.messages;
  await pass(60_000);
  expect(server.messages).toHaveLength(length);
});

test('a listening client is told which of its subscriptions hold', async () => {
  const agents = { bot: { allow: [`m.${uri}`] } };
  const client = await (await wired({ m: { resources } }, { agents })).connect({ agent: 'bot', hello: false });
  const listen = (uris) =>
    client.request('subscriptions/listen', modern({ notifications: { resourceSubscriptions: uris } }));
  expect((await listen(Array(10_001).fill(uri))).error.message).toContain('Too many');
  expect(await Promise.race([listen([uri, 'file:///other']), pass(1).then(() => 'open')])).toBe('open');
  const [{ notifications }] = client.heard('notifications/subscriptions/acknowledged');
  expect(notifications).toEqual({ resourceSubscriptions: [uri] });
});
