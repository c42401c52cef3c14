// Every door, and inputs of other shapes and sizes than the headline's.
import { once } from 'node:events';
import { text as readText } from 'node:stream/consumers';
import { brisk, compare, inTurn, interleave, type Table } from '../harness/compare.ts';
import { loadOn, pipelinedOn, stdioServer } from '../harness/gateway.ts';
import { type Door, startDaemon } from '../harness/ohmcp.ts';
import { mcpHub } from '../harness/peers.ts';
import { atMost, figure, ratio, type Scenario } from '../harness/report.ts';
import { type Child, peakResidentMb } from '../harness/run.ts';
import { drive, type Load } from '../load/drive.ts';
import { bulk, call, list, rows, type Work } from '../load/work.ts';

const config = { mcpServers: { bench: stdioServer() } };
const HTTP_DOORS: Door[] = ['http', 'http 2026', 'sse', 'rpc'];
const PIPELINED_DOORS: Door[] = ['socket', 'stdio', 'ws'];

const doors: Scenario = {
  name: 'doors',
  about: 'Each way into the daemon, with 100 calls in flight and with one',
  async measure(run) {
    const daemon = await startDaemon(run, config);
    const loads: Record<string, Load> = {};
    for (const door of [...HTTP_DOORS, ...PIPELINED_DOORS]) {
      const load = await (HTTP_DOORS.includes(door) ? loadOn : pipelinedOn)(run, daemon.door(door), 100);
      loads[`${door}, 100`] = load;
      loads[`${door}, 1`] = { ...load, sessions: load.sessions.slice(0, 1) };
    }
    return { table: await compare(brisk(run.pace), loads), targets: [] };
  },
};

const cli: Scenario = {
  name: 'cli',
  about: 'Whole commands against a running daemon, beside a Node that does nothing',
  async measure(run) {
    const daemon = await startDaemon(run, config);
    await loadOn(run, daemon.door('http'), 1);
    const commands: Record<string, [() => Child, string]> = {
      node: [() => run.node(['--print', '"started"'], { jitless: run.jitless }), 'started'],
      'ohmcp status': [() => daemon.cli(['status']), 'bench'],
      'ohmcp tools': [() => daemon.cli(['tools']), 'bench__echo'],
      'ohmcp call': [() => daemon.cli(['call', 'bench.echo', '{"text":"marker"}']), 'marker'],
    };
    const table = await interleave(run.pace.rounds * 2 + 1, commands, async ([start, expected]) => {
      const startedAt = performance.now();
      const child = start();
      const [output, [status]] = await Promise.all([readText(child.stdout), once(child, 'exit')]);
      if (status !== 0 || !output.includes(expected)) throw new Error(`Wrong output: ${output}${child.errors()}`);
      return { ms: performance.now() - startedAt };
    });
    return { table, targets: [] };
  },
};

const nested = (depth: number): object => (depth === 0 ? { leaf: true } : { level: depth, inner: [nested(depth - 1)] });
const ROW = { id: 48213, name: '平江路', rating: 4.7, tags: ['canal', 'walk'], open: true };
const CHINESE = '苏州园林甲天下，"拙政园"在东北街。🙂\n';

const INPUTS: Record<string, [work: Work, tools?: number]> = {
  '1 MB of Chinese': [bulk('repeat', CHINESE, 1e6)],
  '1 MB image': [bulk('image', 'iVBORw0KGgo+/AAA', 1e6)],
  '10,000 rows': [rows(ROW, 10_000)],
  '1 MB of text': [bulk('repeat', 'A line of a log.\n', 1e6)],
  '10 MB of text': [bulk('repeat', 'A line of a log.\n', 1e7)],
  'arguments 50 deep': [call('echo', nested(25))],
  'arguments of 1,000 rows': [call('echo', { rows: Array(1000).fill(ROW) })],
  'arguments of 1 MB': [call('echo', { document: CHINESE.repeat(18_000) })],
  'list of 5,000 tools': [list(5000), 5000],
};

const inputs: Scenario = {
  name: 'inputs',
  about: 'One call at a time over HTTP, with large and awkward arguments and results',
  async measure(run) {
    const table: Table = await inTurn(INPUTS, ([work, tools]) =>
      run.scope(async (run) => {
        const daemon = await startDaemon(run, { mcpServers: { bench: stdioServer(tools) } });
        const both = await compare(brisk(run.pace), {
          ohmcp: await loadOn(run, daemon.door('http'), 1, work),
          'mcp-hub': await loadOn(run, await mcpHub(run, stdioServer(tools), run.jitless), 1, work),
        });
        const p50 = (name: string): number => figure(both, name, 'p50 ms');
        return { 'ohmcp p50 ms': p50('ohmcp'), 'mcp-hub p50 ms': p50('mcp-hub'), ratio: ratio(both, 'p50 ms') };
      }),
    );
    return { table, targets: [] };
  },
};

const sessions: Scenario = {
  name: 'sessions',
  about: '100 and 1,000 HTTP sessions, with daemon and server on one core',
  async measure(run) {
    const table = await inTurn({ '100 sessions': 100, '1,000 sessions': 1000 }, (count) =>
      run.scope(async (run) => {
        const daemon = await startDaemon(run, config, { oneCore: true });
        const load = await loadOn(run, daemon.door('http'), count);
        await drive(load, run.pace.warmUpMs / 2);
        return { ...(await drive(load, run.pace.warmUpMs)), 'peak MB': peakResidentMb(daemon.pid) };
      }),
    );
    return {
      table,
      targets: [atMost('1,000 sessions on one core, peak RSS in MB', figure(table, '1,000 sessions', 'peak MB'), 512)],
    };
  },
};

export const breadthScenarios = [doors, cli, inputs, sessions];
