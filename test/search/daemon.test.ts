import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { temporaryFolder } from '../support/cleanup.ts';
import { startDaemon } from '../support/daemon.ts';
import { mockServer } from '../support/mock.ts';
import { projectRoot } from '../support/shared.ts';
import { until } from '../support/wait.ts';

const TOKEN = 'token-of-the-limited-agent-0123456789';
const city = { type: 'object', properties: { city: { type: 'string' } }, required: ['city'] };
const tools = [
  { name: 'forecast', description: 'Get the weather for a city. It is slow.', inputSchema: city },
  { name: 'tianqi', description: '查询指定城市的天气', inputSchema: city },
  { name: 'extract', description: 'Parse a PDF \u001b[31mdocument' },
  { name: 'payroll', description: 'List the salaries of employees' },
  {
    name: 'grow',
    run: (call) => {
      call.script.tools.push({ name: 'translate', description: 'Translate text' });
      call.notify('notifications/tools/list_changed');
      return 'grown';
    },
  },
];

let daemon;
let owner;
let mock;
const search = async (client, query, limit) => (await client.result('ohmcp/tools.search', { query, limit })).tools;
const names = async (...args) => (await search(...args)).map(({ name }) => name);

beforeAll(async () => {
  mock = await mockServer({ tools });
  const agents = { limited: { token: TOKEN, allow: ['*'], deny: ['m.payroll'] } };
  daemon = await startDaemon({ mcpServers: { m: mock.config }, agents }, { jitless: true });
  owner = await daemon.connect('socket');
  await until(async () => (await owner.toolNames()).length > 0);
});

test('a hit names its tool and says how to call it', async () => {
  const [hit] = await search(owner, 'is it going to rain tomorrow', 1);
  expect(hit).toEqual({
    name: 'm__forecast',
    server: 'm',
    tool: 'forecast',
    description: 'Get the weather for a city',
    schema_id: expect.stringMatching(/^\d+$/),
    inputSchema: city,
  });
});

test('Chinese and mixed requests find tools in both languages', async () => {
  expect(await names(owner, '查一下苏州天气', 2)).toEqual(['m__tianqi', 'm__forecast']);
  expect(await names(owner, '解析pdf', 1)).toEqual(['m__extract']);
});

test('results follow the policy', async () => {
  const limited = await daemon.connect('rpc', { token: TOKEN });
  expect(await names(owner, 'salaries', 1)).toEqual(['m__payroll']);
  for (const query of ['salaries', 'm.payroll', 'm'])
    expect(await names(limited, query, 50)).not.toContain('m__payroll');
});

test('the index follows the catalogue', async () => {
  expect(await names(owner, '翻译')).not.toContain('m__translate');
  await owner.call('m__grow');
  await until(async () => (await names(owner, '翻译'))[0] === 'm__translate');
});

test.each([
  [{}, /"query" must be a string/],
  [{ query: 'a', limit: 0 }, /"limit" must be a whole number/],
  [{ query: 'a', limit: '3' }, /"limit" must be a number/],
])('refuses %j', async (params, message) => {
  expect((await owner.request('ohmcp/tools.search', params)).error.message).toMatch(message);
});

test('reads only the start of a huge query', async () => {
  expect(await names(owner, `salaries ${'./'.repeat(1_000_000)}`, 1)).toEqual(['m__payroll']);
});

test('`ohmcp search` prints a safe table, or JSON', async () => {
  const [table, json, none, wrong] = await Promise.all([
    daemon.run(['search', 'parse', 'a', 'pdf', '-n', '1']),
    daemon.run(['search', '员工工资', '--json']),
    daemon.run(['search', 'zzqxv']),
    daemon.run(['search', 'pdf', '--limit', 'many']),
  ]);
  expect(table).toMatchObject({ status: 0, stdout: 'm__extract  Parse a PDF \ufffd[31mdocument\n' });
  expect(JSON.parse(json.stdout).tools[0].name).toBe('m__payroll');
  expect(none).toMatchObject({ status: 0, stdout: '', stderr: expect.stringContaining('No tool matches') });
  expect(wrong).toMatchObject({ status: 2, stderr: expect.stringContaining('whole number') });
});

test('the single file, installed without its lexicon, searches by the words themselves and says so', async () => {
  const program = join(temporaryFolder(), 'ohmcpd.cjs');
  copyFileSync(join(projectRoot, 'dist/ohmcpd.cjs'), program);
  const bare = await startDaemon({ listen: { port: 0 }, mcpServers: { m: mock.config } }, { program });
  const client = await bare.connect('socket');
  await until(async () => (await client.toolNames()).length > 0);
  expect(bare.log()).not.toContain('lexicon');
  expect(await names(client, '苏州天气', 1)).toEqual(['m__tianqi']);
  await until(() => bare.log().includes('no lexicon'));
});
