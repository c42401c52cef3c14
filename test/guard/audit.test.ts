import { cpSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test, vi } from 'vitest';
import { auditFiles } from '../../services/daemon/audit/chain.ts';
import { verifyAudit } from '../../services/daemon/audit/reader.ts';
import { AuditWriter } from '../../services/daemon/audit/writer.ts';
import { temporaryFolder } from '../support/cleanup.ts';
import { runCli, startDaemon } from '../support/daemon.ts';
import { tools } from '../support/mock.ts';
import { until } from '../support/wait.ts';
import { AGENT_DOORS, attempt, auditOf, bearer, guarded, perDoor, post, type Site, tokenOf } from './setup.ts';

const script = { tools: [tools.echo, { name: 'vault' }] };
const linesOf = (daemon, agent, count) =>
  until(() => {
    const lines = auditOf(daemon).filter((line) => line.agent === agent);
    return lines.length >= count && lines;
  });

/** The folder of a daemon that logged a few calls and stopped. */
let finished: string;
let site: Site;
beforeAll(async () => {
  const entry = { tools: { echo: { cacheTtlMs: 60_000 } } };
  site = await guarded(script, perDoor('ann', { allow: ['m.echo'] }), { entry });
  const { daemon, owner } = await guarded(script, {});
  for (let count = 0; count < 5; count++) await owner.call('m__echo');
  await daemon.stop();
  finished = daemon.home;
});

test.each(AGENT_DOORS)('at %s, each call and each refusal is one line, with no argument in it', async (door) => {
  const ann = await site.as(`ann-${door}`, door);
  for (const name of ['m.echo', 'm__echo', 'm__vault', 'x"}\n{']) await attempt(ann, name, { pin: `private-${door}` });
  await ann.request('ohmcp/cache.clear');
  const lines = await linesOf(site.daemon, `ann-${door}`, 5);
  expect(lines).toMatchObject([
    {
      tool: 'm__echo',
      outcome: 'ok',
      cache: 'miss',
      durationMs: expect.any(Number),
      time: expect.stringMatching(/Z$/),
    },
    { tool: 'm__echo', outcome: 'ok', cache: 'hit' },
    { tool: 'm__vault', outcome: 'unknown' },
    { tool: 'x"}\n{', outcome: 'unknown' },
    { tool: 'ohmcp/cache.clear', outcome: 'denied' },
  ]);
  expect(JSON.stringify(lines)).not.toContain('private');
});

test('a stranger is logged without the token that it tried, in a file for the owner alone', async () => {
  await post(site.daemon, bearer('a-guess-at-a-token'));
  expect(await linesOf(site.daemon, undefined, 1)).toMatchObject([{ tool: '/rpc', outcome: 'unauthenticated' }]);
  expect(JSON.stringify(auditOf(site.daemon))).not.toContain('a-guess');
  expect(statSync(join(site.daemon.home, 'audit.jsonl')).mode & 0o077).toBe(0);
});

test('strangers cannot push the record out of the log by knocking', async () => {
  const { daemon, owner } = await guarded(script, {});
  const knock = async () => {
    for (let count = 0; count < 100; count++) await post(daemon, {});
  };
  await Promise.all(Array.from({ length: 10 }, knock));
  await owner.call('m__echo');
  await linesOf(daemon, 'owner', 1);
  expect(auditOf(daemon).length).toBeLessThan(500);
});

test('arguments are logged when asked for, secrets excepted, and the chain goes on after SIGKILL', async () => {
  const config = { security: { auditArguments: true } };
  const first = await guarded(script, { ann: {} }, { config });
  await first.owner.call('m__echo', { city: '苏州' });
  await first.owner.call('m__echo', { token: tokenOf('ann') });
  const [plain, secret] = await linesOf(first.daemon, 'owner', 2);
  expect([plain.arguments, secret.arguments]).toEqual([{ city: '苏州' }, '{"token":"[redacted]"}']);

  await first.daemon.stop('SIGKILL');
  const daemon = await startDaemon(first.config, { home: first.daemon.home });
  await (await daemon.connect('socket')).call('m__echo');
  await linesOf(daemon, 'owner', 3);
  expect((await daemon.run(['logs', '--verify'])).status).toBe(0);
});

function tampered(change) {
  const home = temporaryFolder();
  for (const name of ['audit.jsonl', 'audit.head']) cpSync(join(finished, name), join(home, name));
  const lines = readFileSync(join(home, 'audit.jsonl'), 'utf8').trim().split('\n');
  writeFileSync(join(home, 'audit.jsonl'), `${change(lines).join('\n')}\n`);
  return home;
}

test.each([
  ['changed', (lines) => lines.with(2, lines[2].replace('"ok"', '"no"'))],
  ['removed', (lines) => lines.toSpliced(2, 1)],
  ['garbled', (lines) => lines.with(2, lines[2].slice(0, 40))],
  ['added', (lines) => lines.toSpliced(2, 0, '{"agent":"bob","tool":"m__vault","outcome":"ok"}')],
  ['moved', ([a, b, c, ...rest]) => [a, c, b, ...rest]],
  ['cut from the start', (lines) => lines.slice(1)],
  ['cut from the end', (lines) => lines.slice(0, -1)],
])('a line that was %s is found', async (_, change) => {
  expect((await verifyAudit(join(tampered(change), 'audit.jsonl'))).fault).toBeTruthy();
});

test('`ohmcp logs --verify` says so in its status', async () => {
  const statusAfter = async (change) => (await runCli(['logs', '--verify'], { home: tampered(change) })).status;
  expect([await statusAfter((lines) => lines), await statusAfter((lines) => lines.toSpliced(2, 1))]).toEqual([0, 1]);
});

test('the log is bounded, and the chain runs through its files', async () => {
  const path = join(temporaryFolder(), 'audit.jsonl');
  const writer = new AuditWriter(path, console);
  vi.useFakeTimers();
  for (let count = 0; count < 14; count++) {
    writer.add(`"tool":"${'x'.repeat(8 * 1024 * 1024)}"`);
    vi.advanceTimersByTime(100);
  }
  writer.close();
  vi.useRealTimers();
  expect(auditFiles(path).length).toBe(5);
  expect(await verifyAudit(path)).toEqual({ lines: 10 });
});
