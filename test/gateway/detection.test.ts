// Finding out which era and transport a server speaks, and putting up with what servers really do.
import { describe, expect, test } from 'vitest';
import { textOf } from '../support/client.ts';
import { SERVER_KINDS } from '../support/mock.ts';
import { until } from '../support/wait.ts';
import { gatewayTo, gatewayToAll } from './setup.ts';

const echoes = async (client) => expect(textOf(await client.call('m__echo', { n: 1 }))).toBe('{"n":1}');

test.each(SERVER_KINDS)('a %s server over %s is recognised, with one handshake at most', async (era, transport) => {
  const { daemon, mock } = await gatewayTo({ era, transport });
  const client = await daemon.connect();
  await Promise.all([echoes(client), echoes(client)]);
  const methods = mock.received().map(({ method }) => method);
  if (era === 'modern') return expect(methods).not.toContain('initialize');
  const { session } = mock.received('tools/call')[0];
  const sameSession = mock
    .received()
    .filter((message) => message.session === session)
    .map(({ method }) => method);
  const order = sameSession.filter((method) => /initialize|tools\/call/.test(method));
  expect(order).toEqual(['initialize', 'notifications/initialized', 'tools/call', 'tools/call']);
});

describe('a legacy child', () => {
  test.each([
    ['fails', (call) => call.fail(-32600, 'Not initialised')],
    ['answers nonsense', () => ({})],
    ['stays silent', (call) => call.never()],
    ['exits', () => process.exit(1)],
  ])('that %s on server/discover is used anyway, and not asked again', async (_, discover) => {
    const { daemon, mock, connectAs } = await gatewayTo({ methods: { 'server/discover': discover } });
    await echoes(await daemon.connect());
    const probes = mock.received('server/discover').length;
    await echoes(await connectAs('ann'));
    expect(probes).toBeLessThanOrEqual(1);
    expect(mock.received('server/discover')).toHaveLength(probes);
  });

  test('whose discovery lists only legacy versions gets a handshake', async () => {
    const discover = () => ({ resultType: 'complete', supportedVersions: ['2025-11-25'], capabilities: {} });
    const { daemon } = await gatewayTo({ methods: { 'server/discover': discover } });
    await echoes(await daemon.connect());
  });

  test('that prints a banner is used, and the banner is logged', async () => {
    const onStart = () => console.log('Starting the banner server v1\n\n{"level":"info"}\n[1, 2');
    const { daemon } = await gatewayTo({ onStart }, {}, { env: { LOG_LEVEL: 'debug' } });
    await echoes(await daemon.connect());
    await until(() => daemon.log().includes('Starting the banner server'));
  });

  test('that declares only tools is asked for nothing else', async () => {
    const { daemon, mock } = await gatewayTo({ capabilities: { tools: {} } });
    const client = await daemon.connect();
    await echoes(client);
    await client.result('logging/setLevel', { level: 'debug' });
    expect([await client.list('prompts'), await client.list('resources')]).toEqual([[], []]);
    expect(mock.received().filter(({ method }) => /^(prompts|resources|logging)/.test(method))).toEqual([]);
  });

  test('that declares resources but knows no templates keeps its tools and resources', async () => {
    const methods = { 'resources/templates/list': (call) => call.fail(-32601, 'Method not found') };
    const { daemon } = await gatewayTo({ methods, resources: [{ uri: 'a://b' }] });
    const client = await daemon.connect();
    await echoes(client);
    expect(await client.list('resources')).toHaveLength(1);
  });
});

test('a modern child that is slow to start is still found to be modern', async () => {
  const onStart = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 3500);
  const { daemon } = await gatewayTo({ era: 'modern', onStart });
  const client = await daemon.connect();
  await until(async () => (await client.toolNames()).length > 0);
  await echoes(client);
});

test.each(['2024-11-05', '2025-03-26', '2025-06-18'])('an HTTP server may answer with revision %s', async (version) => {
  const { daemon, mock } = await gatewayTo({ version, transport: 'http' });
  await echoes(await daemon.connect('modern'));
  expect(mock.received('tools/call')[0].headers['mcp-protocol-version']).toBe(version);
});

test.each([503, 401])('a first answer of %i decides nothing about the era', async (status) => {
  const intercept = (_, response, state) => !state.up && response.writeHead(status).end();
  const { daemon, mock } = await gatewayTo({ era: 'modern', transport: 'http', intercept });
  const client = await daemon.connect();
  expect(await client.toolNames()).toEqual([]);
  mock.server.mock.state.up = true;
  await until(async () => (await client.toolNames()).length > 0);
  await echoes(client);
  expect(mock.received('initialize')).toEqual([]);
});

test.each([
  ['legacy', 'http'],
  ['legacy', 'sse'],
  ['modern', 'http'],
])("a %s server over %s gets its configured headers, and never the client's token", async (era, transport) => {
  const seen = [];
  const intercept = (request) => void seen.push(request.headers);
  const { daemon } = await gatewayTo({ era, transport, intercept }, { headers: { 'X-Key': 'for-the-server' } });
  await echoes(await daemon.connect('http', { headers: { cookie: 'private=1' } }));
  expect(seen.filter((headers) => headers['x-key'] !== 'for-the-server')).toEqual([]);
  expect(JSON.stringify(seen)).not.toMatch(new RegExp(`${daemon.token}|private=1`));
});

test('a server that redirects /mcp to /mcp/, as Python servers do, is followed', async () => {
  const intercept = (request, response) =>
    request.url === '/mcp' && response.writeHead(307, { location: '/mcp/' }).end();
  await echoes(await (await gatewayTo({ transport: 'http', intercept })).daemon.connect());
});

test('a server with no notification stream is used', async () => {
  const intercept = (request, response) => request.method === 'GET' && response.writeHead(405).end();
  await echoes(await (await gatewayTo({ transport: 'http', intercept })).daemon.connect());
});

test('--upstream adds one HTTP server with no prefix', async () => {
  const { mock } = await gatewayTo({ transport: 'http' });
  const { daemon } = await gatewayToAll({}, { args: ['--upstream', mock.url] });
  expect(textOf(await (await daemon.connect()).call('echo', { n: 1 }))).toBe('{"n":1}');
});

test('a server behind a firewall that wants a User-Agent is used', async () => {
  const intercept = (request, response) => !request.headers['user-agent'] && response.writeHead(403).end();
  await echoes(await (await gatewayTo({ transport: 'http', intercept })).daemon.connect());
});

test('a stream that its server leaves open after the answer is closed', async () => {
  const intercept = (request, response) => {
    const end = response.end.bind(response);
    response.end = (...last) =>
      response.headersSent && response.statusCode === 200 && request.method === 'POST' ? response : end(...last);
  };
  const { daemon, mock } = await gatewayTo({ transport: 'http', intercept });
  await echoes(await daemon.connect());
  await until(() => mock.received('mock/aborted').some(({ params }) => params.method === 'tools/call'), 8000);
});
