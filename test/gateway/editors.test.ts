// An editor runs `ohmcp stdio`, which starts the daemon if there is none.
import { mkdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { onCleanup, temporaryFolder } from '../support/cleanup.ts';
import { connectClient, textOf } from '../support/client.ts';
import { daemonRecord, runCli, spawnCli, startDaemon } from '../support/daemon.ts';
import { listenOnLoopback } from '../support/http.ts';
import { mockServer, tools } from '../support/mock.ts';
import { isRunning, until } from '../support/wait.ts';
import { gatewayTo } from './setup.ts';

const parent = { name: 'parent', run: () => String(process.ppid) };

/** A home with a configuration and no daemon. Whichever daemon an editor starts there is stopped afterwards. */
function editorHome(server, { env, port = 0 } = {}) {
  const home = temporaryFolder();
  writeFileSync(join(home, 'config.json'), JSON.stringify({ listen: { port }, mcpServers: { m: server } }));
  onCleanup(() => runCli(['stop'], { home }));
  const open = (options) => connectClient({ spawn: (args) => spawnCli(args, { home, env }) }, 'stdio', options);
  return { home, open };
}

test('six editors at once start one daemon, which outlives them', async () => {
  const mock = await mockServer({ tools: [parent] });
  const { home, open } = editorHome(mock.config);
  const editors = await Promise.all(Array.from({ length: 6 }, open));
  const daemons = await Promise.all(editors.map(async (editor) => Number(textOf(await editor.call('m__parent')))));
  expect(new Set(daemons)).toEqual(new Set([daemonRecord(home).pid]));

  for (const editor of editors) editor.close();
  expect(await Promise.all(editors.map(({ door }) => door.child.exited))).toEqual(Array(6).fill(0));
  await until(() => editors.every(({ ended }) => ended));
  expect(Number(textOf(await (await open()).call('m__parent')))).toBe(daemons[0]);
});

test('editors start one new daemon over the remains of a killed one', async () => {
  const mock = await mockServer({ tools: [parent] });
  const { home, open } = editorHome(mock.config);
  const killed = await startDaemon(undefined, { home, configFile: join(home, 'config.json') });
  await killed.stop('SIGKILL');
  const editors = await Promise.all(Array.from({ length: 4 }, open));
  const daemons = await Promise.all(editors.map(async (editor) => textOf(await editor.call('m__parent'))));
  expect(new Set(daemons).size).toBe(1);
});

test('an editor is served although another program holds the port', async () => {
  const { port } = new URL(await listenOnLoopback(createServer()));
  const { open } = editorHome((await mockServer()).config, { port: Number(port) });
  expect(textOf(await (await open()).call('m__echo'))).toBe('{}');
});

test("npx is found although a desktop app's PATH is short", async () => {
  const { open } = editorHome(
    { command: 'npx', args: ['--no', '--offline', '-c', 'node "$ENTRY" "$SCRIPT"'], env: await mockPaths() },
    { env: { PATH: temporaryFolder() } },
  );
  const editor = await open();
  await until(async () => (await editor.toolNames()).length > 0);
});

test("uvx is found where its installer puts it, although a desktop app's PATH is short", async () => {
  const userHome = temporaryFolder();
  mkdirSync(join(userHome, '.local/bin'), { recursive: true });
  writeFileSync(join(userHome, '.local/bin/uvx'), '#!/bin/sh\nexec "$@"\n', { mode: 0o755 });
  const { command, args } = (await mockServer()).config;
  const { open } = editorHome({ command: 'uvx', args: [command, ...args] }, { env: { PATH: '/bin', HOME: userHome } });
  expect(textOf(await (await open()).call('m__echo'))).toBe('{}');
});

async function mockPaths() {
  const [ENTRY, SCRIPT] = (await mockServer()).config.args;
  return { ENTRY, SCRIPT };
}

test("a --config other than the running daemon's is an error that names both", async () => {
  const { daemon } = await gatewayTo();
  const other = join(daemon.home, 'other.json');
  writeFileSync(other, '{}');
  const { status, stdout, stderr } = await daemon.run(['stdio', '--config', other]);
  expect({ status, stdout }).toEqual({ status: 2, stdout: '' });
  expect(stderr).toContain(other);
  expect(stderr).toContain(daemon.configFile);
  expect(await (await daemon.connect('stdio', { args: ['--config', './config.json'] })).toolNames()).toEqual([
    'm__echo',
  ]);
});

test('a relative --config starts the daemon on that file', async () => {
  const { home } = editorHome({ command: 'unused' });
  const cwd = temporaryFolder();
  writeFileSync(
    join(cwd, 'mcp.json'),
    JSON.stringify({ listen: false, mcpServers: { mine: (await mockServer()).config } }),
  );
  const editor = await connectClient(
    { spawn: (args) => spawnCli([...args, '--config', 'mcp.json'], { home, cwd }) },
    'stdio',
  );
  expect(textOf(await editor.call('mine__echo'))).toBe('{}');
});

test('a mistake in the configuration reaches the editor, at once', async () => {
  const { home } = editorHome({ comand: 'node' });
  writeFileSync(join(home, 'config.json'), '{"listen": {"port": 0}, "mcpServer": {}}');
  const child = spawnCli(['stdio'], { home });
  expect(await child.exited).toBe(2);
  await until(() => /config\.json.*mcpServer.*mcpServers/s.test(child.output.stderr));
});

test('requests piped in are answered before the command ends, with nothing else on stdout', async () => {
  const { daemon } = await gatewayTo({ tools: [{ name: 'slow', run: (call) => call.sleep(100) }] });
  const input = '{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"m__slow"}}\n';
  const { status, stdout } = await daemon.run(['stdio'], { input });
  expect([status, textOf(JSON.parse(stdout).result)]).toEqual([0, 'done']);
});

test('the agent `local` may use every tool and administer nothing', async () => {
  const { daemon } = await gatewayTo({ tools: [tools.echo] });
  const editor = await daemon.connect('stdio');
  expect(await editor.toolNames()).toEqual(['m__echo']);
  expect((await editor.request('ohmcp/servers.list')).error).toBeDefined();
  expect((await (await daemon.connect('socket')).result('ohmcp/servers.list')).servers).toMatchObject([{ name: 'm' }]);
});

test('a second `ohmcp serve` in one home fails and leaves the first alone', async () => {
  const { daemon } = await gatewayTo();
  expect((await daemon.run(['serve', '--port', '0'])).status).not.toBe(0);
  expect(isRunning(daemon.pid) && daemonRecord(daemon.home).pid).toBe(daemon.pid);
  expect(await (await daemon.connect('socket')).toolNames()).toEqual(['m__echo']);
});
