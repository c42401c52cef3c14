// The manual's examples, compiled against the packed package and run as a reader would run them.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { endpoint, startProgram, stdioClient } from '../framework/setup.ts';
import { connectClient, textOf } from '../support/client.ts';
import { bin, runCli, spawnCli, startDaemon } from '../support/daemon.ts';
import { until } from '../support/wait.ts';
import { compileProject, EXAMPLES } from './project.ts';

const project = {};
const launch = (file) => ({
  program: join(project.folder, file.replace(/\.ts$/, '.js')),
  cwd: project.folder,
  env: { PORT: '0', OHMCP_TOKEN: '', SITE_TOKEN: 'site-token' },
});
const overStdio = (file, options) => stdioClient([], launch(file), options);
const daemonWith = (file, env) => startDaemon(undefined, { configFile: join(project.folder, file), env });
const printed = async (file, pattern) => (await startProgram([], launch(file), pattern)).match;

const EXERCISES = {
  async 'greeter.ts'(file) {
    expect(textOf(await (await overStdio(file)).call('greet', { name: 'Lin' }))).toBe('Hello, Lin.');
  },
  async 'stock.ts'(file) {
    const client = await overStdio(file);
    expect((await client.call('count', { item: 'tea' })).structuredContent).toEqual({ count: 12 });
    expect((await client.call('count', { item: 'tea' }))._meta['ohmcp/cached']).toBe(true);
  },
  async 'booking.ts'(file) {
    const answers = { 'elicitation/create': () => ({ action: 'accept', content: { nights: 2 } }) };
    expect(textOf(await (await overStdio(file, { answers, era: 'modern' })).call('book'))).toBe('2 nights for owner.');
  },
  async 'library.ts'(file) {
    const client = await overStdio(file);
    const read = async (name) => (await client.result('resources/read', { uri: `library://${name}` })).contents[0].text;
    expect([await read('shelves/poetry'), JSON.parse(await read('package'))]).toEqual([
      '["Tang poems"]',
      { type: 'module' },
    ]);
    const { messages } = await client.result('prompts/get', {
      name: 'review',
      arguments: { book: 'it', reader: 'child' },
    });
    expect(messages[0].content.text).toBe('Review it for a child.');
  },
  async 'web.ts'(file) {
    const [, url, token] = await printed(file, /(http\S+) .*Bearer (\S+)"/);
    expect(textOf(await (await endpoint(url, token).connect()).call('whoami'))).toBe('owner');
  },
  async 'site.ts'(file) {
    const [, port] = await printed(file, /port: \D*(?:\d+m)?(\d+)/);
    const client = await endpoint(`http://127.0.0.1:${port}`, 'site-token').connect('http', { path: '/api/mcp' });
    expect(textOf(await client.call('hello'))).toBe('Hello.');
  },
  async 'timed.ts'(file) {
    expect(await (await overStdio(file)).result('timed/uptime')).toEqual({
      seconds: expect.any(Number),
      _meta: { ms: expect.any(Number) },
    });
  },
  async 'socket.ts'(file) {
    spawnCli([], launch(file));
    const client = await until(() =>
      connectClient({ socketPath: join(project.folder, 'server.sock') }, 'socket').catch(() => false),
    );
    expect(textOf(await client.call('hello'))).toBe('Hello.');
  },
  async 'copy.ts'(file) {
    expect((await (await overStdio(file)).call('add', { a: 1, b: 2 })).structuredContent).toEqual({ sum: 3 });
    expect(existsSync(join(project.folder, 'Copy/Prompts/1-explain.json'))).toBe(true);
  },
  async 'gateway.json'(file) {
    const client = await (await daemonWith(file)).connect();
    expect((await client.call('calculator.add', { a: 1, b: 2 })).structuredContent).toEqual({ sum: 3 });
  },
  async 'builtins.json'(file) {
    const daemon = await daemonWith(file, { READER_TOKEN: 'reader-token' });
    expect(await (await daemon.connect('http', { token: 'reader-token' })).toolNames()).toEqual(['read_file', 'query']);
  },
};

beforeAll(async () => {
  Object.assign(
    project,
    await compileProject({ 'inference.ts': readFileSync(join(import.meta.dirname, 'inference.ts')) }),
  );
}, 120_000);

test('the examples compile, and the package has full types that need no other package', () => {
  expect(project.objections).toBe('');
  expect(EXAMPLES.map(({ file }) => file)).toEqual(expect.arrayContaining(Object.keys(EXERCISES)));
});

test.each(Object.keys(EXERCISES))('%s does what the manual says', (file) => EXERCISES[file](file));

test('every other example runs to its end against the demo servers', async () => {
  const server = (name) => ({ command: process.execPath, args: [bin, 'demo', '--server', name] });
  const { home } = await startDaemon({ mcpServers: { amap: server('amap'), calendar: server('calendar') } });
  for (const { file } of EXAMPLES.filter(({ file }) => file.endsWith('.ts') && !EXERCISES[file])) {
    const { status, stderr } = await runCli([], { ...launch(file), home });
    expect(status, `${file}\n${stderr}`).toBe(0);
  }
});
