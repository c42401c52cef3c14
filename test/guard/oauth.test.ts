// Signing in to servers. Discovery, registration and scopes are the conformance suite's part.
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { textOf } from '../support/client.ts';
import { startDaemon } from '../support/daemon.ts';
import { exchange } from '../support/http.ts';
import { mockServer, SERVER_KINDS } from '../support/mock.ts';
import { until } from '../support/wait.ts';
import { protectedServer } from './issuer.ts';
import { AGENT_DOORS, guarded } from './setup.ts';

/** Runs `ohmcp login remote`, and gives the process and the address that the issuer sends the browser back to. */
async function beginLogin(daemon) {
  const login = daemon.spawn(['login', 'remote', '--no-browser']);
  const [page] = await until(() => /http\S+(?=\n)/.exec(login.output.stdout));
  return { login, callback: new URL((await exchange(page)).headers.location) };
}

async function withRemote(script) {
  const { issuer, mock } = await protectedServer(script);
  const config = { mcpServers: { remote: mock.config } };
  const site = await guarded({ transport: 'http' }, { ann: { allow: ['*'] } }, { config, jitless: true });
  const signIn = async () => {
    const { login, callback } = await beginLogin(site.daemon);
    expect((await exchange(callback)).text).toContain('signed in');
    expect(await login.exited).toBe(0);
  };
  return { ...site, issuer, remote: mock, signIn, echo: async () => textOf(await site.owner.call('remote.echo')) };
}

test.each(SERVER_KINDS.filter(([, transport]) => transport !== 'stdio'))(
  'towards a %s server over %s, calls from every door that meet an expired token share one refresh',
  async (era, transport) => {
    const { issuer, signIn, as, owner, echo, remote } = await withRemote({ era, transport });
    expect(await echo()).toContain('run `ohmcp login remote`');
    await signIn();
    const clients = [owner, ...(await Promise.all(AGENT_DOORS.map((door) => as('ann', door))))];
    const callAll = async () => (await Promise.all(clients.map((each) => each.call('remote.echo')))).map(textOf);
    await callAll();

    issuer.access = 'expired';
    expect((await Promise.all([callAll(), callAll(), callAll()])).flat()).toEqual(Array(21).fill('{}'));
    expect(issuer.refreshes).toBe(1);
    expect(remote.received('tools/call').length).toBe(28);
  },
);

test('tokens are private, outlast SIGKILL, stay with their address, and go at --logout', async () => {
  const { issuer, signIn, daemon, config, echo } = await withRemote();
  await signIn();
  issuer.access = 'expired';
  expect(await echo()).toBe('{}');
  const folder = join(daemon.home, 'state/oauth');
  expect(readdirSync(folder).map((name) => statSync(join(folder, name)).mode & 0o777)).toEqual([0o600]);
  expect(daemon.log()).not.toMatch(/access-|refresh-/);

  await daemon.stop('SIGKILL');
  issuer.access = 'expired';
  const again = await startDaemon(config, { home: daemon.home });
  const owner = await again.connect('socket');
  const reloadWith = (remote) => {
    again.writeConfig({ mcpServers: { remote } });
    return owner.result('ohmcp/config.reload');
  };
  expect(textOf(await owner.call('remote.echo'))).toBe('{}');

  const elsewhere = await mockServer({ transport: 'http' });
  await reloadWith(elsewhere.config);
  await owner.call('remote.echo');
  expect(elsewhere.received('tools/call')[0].headers.authorization).toBeUndefined();

  await reloadWith(config.mcpServers.remote);
  expect((await again.run(['login', 'remote', '--logout'])).status).toBe(0);
  expect(textOf(await owner.call('remote.echo'))).toContain('ohmcp login remote');
  expect(readdirSync(folder)).toEqual([]);
});

test('a token is renewed before it expires; an outage loses no sign-in, and a refusal asks for one', async () => {
  const { issuer, signIn, echo } = await withRemote({ era: 'modern' });
  issuer.expiresIn = 0.001;
  await signIn();
  issuer.expiresIn = 3600;
  expect([await echo(), issuer.refreshes > 0]).toEqual(['{}', true]);

  Object.assign(issuer, { access: 'expired', isDown: true });
  expect(await echo()).toContain('did not renew');
  issuer.isDown = false;
  await until(async () => (await echo()) === '{}');

  Object.assign(issuer, { access: 'expired', refresh: 'withdrawn', refreshes: 0 });
  expect([await echo(), await echo()].join()).toContain('its sign-in has expired');
  expect(issuer.refreshes).toBe(1);
});

test('a forged answer is ignored, a refusal is reported, and only a web page is ever opened', async () => {
  const { issuer, daemon } = await withRemote();
  const { login, callback } = await beginLogin(daemon);
  expect((await exchange(`${callback.origin}/callback?code=forged&state=guess`)).status).toBe(404);
  await exchange(`${callback.origin}/callback?error=access_denied&state=${callback.searchParams.get('state')}`);
  expect(await login.exited).toBe(1);
  await until(() => login.output.stderr.includes('access_denied'));

  issuer.metadata = { authorization_endpoint: 'file:///calculator' };
  const refused = (server, reason) =>
    expect(daemon.run(['login', server, '--no-browser'])).resolves.toMatchObject({
      stderr: expect.stringContaining(reason),
    });
  await Promise.all([refused('remote', 'not an https://'), refused('nothing', 'no such server')]);
});
