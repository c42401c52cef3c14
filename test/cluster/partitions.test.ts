// One daemon is cut off, or stops, while the others go on.
import { createServer } from 'node:http';
import { describe, expect, test } from 'vitest';
import { isAnswering } from '../../services/daemon/cluster/peer.ts';
import { bearer, LIST, post, signed } from '../guard/setup.ts';
import { textOf } from '../support/client.ts';
import { startDaemon } from '../support/daemon.ts';
import { listenOnLoopback } from '../support/http.ts';
import { mockServer, tools } from '../support/mock.ts';
import { until } from '../support/wait.ts';
import { freePort, hasRedis, startCluster, startRedis, startTap, untilStore } from './setup.ts';

/** Two daemons, of which the first reaches Redis through a tap. */
async function tappedPair(config) {
  const redis = await startRedis();
  const tap = await startTap(redis.port);
  const daemons = await Promise.all([tap, redis].map(({ url }) => startDaemon({ ...config, store: url })));
  await untilStore(daemons, 'up');
  return { redis, tap, daemons };
}

describe.runIf(hasRedis)('a daemon', () => {
  test('that missed a nonce refuses its replay after Redis has lost it too', async () => {
    const agents = { signer: { token: 'token-signer', signingKey: 'the-signing-key' } };
    const { redis, tap, daemons } = await tappedPair({ agents });
    tap.cut();
    const timestamp = Math.floor(Date.now() / 1000);
    const headers = { ...bearer('token-signer'), ...signed('the-signing-key', LIST, { timestamp }) };
    expect((await post(daemons[1], headers)).status).toBe(200);
    await redis.kill();
    await until(() => Date.now() > 1000 * timestamp + 3100);
    await redis.start();
    await tap.mend();
    await untilStore(daemons, 'up');
    const { status, json } = await post(daemons[0], headers);
    expect([status, json.error?.message]).toEqual([401, expect.stringContaining('Sign it again')]);
  });

  test('whose subscription has broken in silence still learns of a revocation', async () => {
    const { tap, daemons } = await tappedPair({});
    const owner = await daemons[1].connect('socket');
    const { token } = await owner.result('ohmcp/agents.add', { name: 'ann' });
    const session = await daemons[0].connect('ws', { token });
    tap.mute(/subscribe/);
    await owner.result('ohmcp/agents.remove', { name: 'ann' });
    await until(() => session.ended);
  });

  test('that was taken for dead and has come back is no longer sent the agents that moved', async () => {
    const mock = await mockServer({ tools: [tools.count] });
    const agents = { ann: { token: 'token-ann', allow: ['*'] } };
    const { redis, daemons, config } = await startCluster({ mcpServers: { own: mock.config }, agents });
    const toRedis = await startTap(redis.port);
    const port = await freePort();
    const fromPeers = await startTap(port);
    const listen = { peerUrl: `http://127.0.0.1:${fromPeers.port}` };
    const home = await startDaemon({ ...config, store: toRedis.url, listen }, { port });
    await untilStore([home], 'up');
    const [first, bystander, heir] = await Promise.all(
      [home, ...daemons].map((daemon) => daemon.connect('rpc', { token: 'token-ann' })),
    );
    const count = async (client) => {
      const { result } = await client.request('tools/call', { name: 'own__count' });
      return result && Number(textOf(result));
    };
    expect([await count(first), await count(bystander)]).toEqual([1, 2]);

    for (const tap of [toRedis, fromPeers]) tap.cut();
    expect(await until(() => count(heir))).toBe(1);
    for (const tap of [fromPeers, toRedis]) await tap.mend();
    await untilStore([home], 'up');
    expect(await until(() => count(bystander))).toBe(2);
  });

  test('that stops lets the calls that it has passed on finish', async () => {
    // It takes longer than a daemon needs to exit.
    const run = (call) =>
      call
        .gather(2)
        .then(() => call.sleep(500))
        .then(() => 'met');
    const mock = await mockServer({ tools: [{ name: 'meet', run }] });
    const { daemons } = await startCluster({ mcpServers: { own: mock.config } });
    const [home, other] = await Promise.all(daemons.map((daemon) => daemon.connect('rpc')));
    await home.toolNames();
    const passedOn = other.call('own__meet');
    await mock.waitFor('tools/call');
    const owner = await daemons[1].connect('socket');
    const stopped = daemons[1].stop();
    await until(() => owner.ended);
    await home.call('own__meet');
    expect(textOf(await passedOn)).toBe('met');
    await stopped;
  });
});

test('a daemon does not count as there because a proxy answers in its place', async () => {
  const proxy = await listenOnLoopback(createServer((_, response) => response.writeHead(502).end()));
  expect([await isAnswering(proxy, 'gone'), await isAnswering('ohmcp-1:18080', 'gone')]).toEqual([false, false]);
});

test('a peerUrl that no peer could use is refused at the start', async () => {
  const store = `redis://127.0.0.1:${await freePort()}`;
  await expect(startDaemon({ store, listen: { peerUrl: 'ohmcp-1:18080' } })).rejects.toThrow('listen.peerUrl');
});
