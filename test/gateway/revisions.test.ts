// What each revision asks of a server, and kindness to clients written by hand.
import { beforeAll, describe, expect, test } from 'vitest';
import { textOf } from '../support/client.ts';
import { exchange } from '../support/http.ts';
import { PREFIX } from '../support/mock/modern.mjs';
import { tools } from '../support/mock.ts';
import { until } from '../support/wait.ts';
import { gatewayTo } from './setup.ts';

const content = [
  { type: 'audio', mimeType: 'audio/wav', data: 'AAAA' },
  { type: 'resource_link', uri: 'a://linked', name: 'linked' },
];
const message = (id, method, params) => ({ jsonrpc: '2.0', id, method, params });
const echo = (id) => message(id, 'tools/call', { name: 'm__echo', arguments: { id } });

const shared = {};
beforeAll(async () => {
  const give = { name: 'give', run: ({ args }) => args };
  Object.assign(shared, await gatewayTo({ tools: [tools.echo, tools.hang, give] }));
});

function post(body, headers, path = '/mcp', method = undefined) {
  const { url, token } = shared.daemon;
  return exchange(url + path, { body, method, headers: { authorization: `Bearer ${token}`, ...headers } });
}

describe.each(['http', 'sse', 'socket'])('through %s', (door) => {
  test.each([
    ['2024-11-05', '2024-11-05', ['text', 'text']],
    ['2025-03-26', '2025-03-26', ['audio', 'text']],
    ['2025-06-18', '2025-06-18', ['audio', 'resource_link']],
    ['2025-11-25', '2025-11-25', ['audio', 'resource_link']],
    ['2019-01-01', '2025-11-25', ['audio', 'resource_link']],
  ])('a client of %s is offered %s, and gets content that it knows', async (version, agreed, types) => {
    const client = await shared.daemon.connect(door, { version });
    expect(client.server.protocolVersion).toBe(agreed);
    const result = await client.call('m__give', { content });
    expect(result.content.map(({ type }) => type)).toEqual(types);
    expect(JSON.stringify(result.content[1])).toContain('a://linked');
  });

  test('a batch is answered under 2025-03-26, and refused later', async () => {
    const batch = JSON.stringify([echo('a'), message(undefined, 'notifications/unheard-of'), message('b', 'ping')]);
    const old = await shared.daemon.connect(door, { version: '2025-03-26' });
    await old.send(batch);
    expect(textOf((await old.waitFor(({ id }) => id === 'a')).result)).toBe('{"id":"a"}');
    expect((await old.waitFor(({ id }) => id === 'b')).result).toEqual({});
    const current = await shared.daemon.connect(door);
    await current.send(batch);
    expect((await current.waitFor(({ error }) => error)).error.code).toBe(-32600);
  });

  test('a notification with "id": null is accepted and gets no reply', async () => {
    const client = await shared.daemon.connect(door);
    const head = await client.send(JSON.stringify(message(null, 'notifications/initialized')));
    if (head) expect(head.status).toBe(202);
    await client.result('ping');
    expect(client.messages.filter(({ id }) => id === null)).toEqual([]);
  });
});

describe('Streamable HTTP', () => {
  test.each(['/mcp', '/rpc'])(
    '%s answers curl: no handshake, no Accept, and a form as the content type',
    async (path) => {
      const { status, json } = await post(echo(1), { 'content-type': 'application/x-www-form-urlencoded' }, path);
      expect([status, textOf(json.result)]).toEqual([200, '{"id":1}']);
    },
  );

  test("an offer to upgrade to HTTP/2, as Java's client makes by default, is passed over", async () => {
    const offer = { connection: 'Upgrade, HTTP2-Settings', upgrade: 'h2c', 'http2-settings': 'AAMAAABkAAQAAP__' };
    for (const id of [1, 2])
      expect(await post(echo(id), offer)).toMatchObject({ status: 200, json: { id, result: {} } });
  });

  test('notifications and responses get an empty 202', async () => {
    const { door } = await shared.daemon.connect();
    for (const body of [message(undefined, 'notifications/unheard-of'), { jsonrpc: '2.0', id: 99, result: {} }]) {
      expect(await post(body, door.session)).toMatchObject({ status: 202, text: '' });
    }
  });

  test('DELETE ends a session and its stream, after which it is 404', async () => {
    const client = await shared.daemon.connect();
    expect((await post(undefined, client.door.session, '/mcp', 'DELETE')).status).toBeLessThan(300);
    await until(() => client.ended);
    expect(await post(echo(1), client.door.session)).toMatchObject({ status: 404, json: { error: {} } });
  });

  test('an unsupported version header is 400', async () => {
    const { door } = await shared.daemon.connect();
    expect((await post(echo(1), { ...door.session, 'mcp-protocol-version': '1999-01-01' })).status).toBe(400);
  });

  test('a legacy client that drops its stream has not cancelled', async () => {
    const { daemon, mock } = shared;
    const client = await daemon.connect();
    const abort = new AbortController();
    client.request('tools/call', { name: 'm__hang' }, { signal: abort.signal }).catch(() => {});
    const { id } = await until(() => mock.received('tools/call').find(({ params }) => params.name === 'hang'));
    abort.abort();
    await client.call('m__echo');
    await client.call('m__echo');
    expect(mock.received('notifications/cancelled').filter(({ params }) => params.requestId === id)).toEqual([]);
  });

  test("a cancelled call's POST is ended, so that its connection is free again", async () => {
    const client = await shared.daemon.connect();
    const posted = client.send(
      JSON.stringify(message('x', 'tools/call', { name: 'm__hang', arguments: { last: true } })),
    );
    await until(() => shared.mock.received('tools/call').some(({ params }) => params.arguments?.last));
    await client.notify('notifications/cancelled', { requestId: 'x' });
    expect((await posted).status).toBeLessThan(300);
  });
});

describe('a 2026-07-28 request', () => {
  const _meta = { [`${PREFIX}protocolVersion`]: '2026-07-28', [`${PREFIX}clientCapabilities`]: {} };
  const headers = { 'mcp-protocol-version': '2026-07-28', 'mcp-method': 'tools/call', 'mcp-name': 'm__echo' };
  const future = { ..._meta, [`${PREFIX}protocolVersion`]: '2099-01-01' };

  test.each([
    ['that is in order', _meta, {}, 200, undefined],
    ['with an encoded name', _meta, { 'mcp-name': '=?base64?bV9fZWNobw==?=' }, 200, undefined],
    ['with a stale session header', _meta, { 'mcp-session-id': 'gone' }, 200, undefined],
    ['with no _meta', undefined, {}, 400, -32602],
    ['with no version header', _meta, { 'mcp-protocol-version': undefined }, 400, -32020],
    ['with no method header', _meta, { 'mcp-method': undefined }, 400, -32020],
    ['with another name in its header', _meta, { 'mcp-name': 'm__hang' }, 400, -32020],
    ['of an unknown version', future, { 'mcp-protocol-version': '2099-01-01' }, 400, -32022],
  ])('%s', async (_, meta, changes, status, code) => {
    const reply = await post(message(7, 'tools/call', { name: 'm__echo', _meta: meta }), { ...headers, ...changes });
    expect([reply.status, reply.json.id, reply.json.error?.code]).toEqual([status, 7, code]);
  });
});
