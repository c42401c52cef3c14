// Every door, and inputs of other shapes and sizes than the headline's.
import { brisk, compare, inTurn, race, type Table } from '../harness/compare.ts';
import { httpServer, loadOn, pipelinedOn, stdioServer } from '../harness/gateway.ts';
import { type Door, inProcess, ohmcp, startDaemon } from '../harness/ohmcp.ts';
import { bareForwarder, mcpHub } from '../harness/peers.ts';
import { atMost, figure, type Scenario } from '../harness/report.ts';
import { peakResidentMb } from '../harness/run.ts';
import { drive, type Load } from '../load/drive.ts';
import { bulk, call, list, rows, type Work } from '../load/work.ts';

const config = { mcpServers: { bench: stdioServer() } };
const HTTP_DOORS: Door[] = ['http', 'http 2026', 'sse', 'rpc'];
const PIPELINED_DOORS: Door[] = ['socket', 'stdio', 'ws'];

function busyAndAlone(loads: Record<string, Load>): Record<string, Load> {
  const entries = Object.entries(loads);
  return Object.fromEntries([
    ...entries.map(([name, load]) => [`${name}, 100`, load]),
    ...entries.map(([name, load]) => [`${name}, 1`, { ...load, sessions: load.sessions.slice(0, 1) }]),
  ]);
}

const doors: Scenario = {
  name: 'doors',
  about: 'Each way into the daemon, with 100 calls in flight and with one',
  async measure(run) {
    const daemon = await startDaemon(run, config);
    const loads: Record<string, Load> = {};
    for (const door of HTTP_DOORS) loads[door] = await loadOn(run, daemon.door(door), 100);
    for (const door of PIPELINED_DOORS) loads[door] = await pipelinedOn(run, daemon.door(door), 100);
    return { table: await compare(brisk(run.pace), busyAndAlone(loads)), targets: [] };
  },
};

const providers: Scenario = {
  name: 'providers',
  about: 'Each kind of provider behind the HTTP door, with 100 sessions and with one',
  async measure(run) {
    const gateways = {
      stdio: await ohmcp(run, stdioServer(), run.jitless),
      http: await ohmcp(run, await httpServer(run), run.jitless),
      'in process': await inProcess(run),
    };
    const loads = await inTurn(gateways, (gateway) => loadOn(run, gateway, 100));
    return {
      table: await compare({ ...brisk(run.pace), warmUpMs: run.pace.warmUpMs / 4 }, busyAndAlone(loads)),
      targets: [],
    };
  },
};

const nested = (depth: number): object => (depth === 0 ? { leaf: true } : { level: depth, inner: [nested(depth - 1)] });
const ROW = { id: 48213, name: '平江路', rating: 4.7, tags: ['canal', 'walk'], open: true };
const CHINESE = '苏州园林甲天下，"拙政园"在东北街。🙂\n';

interface Input {
  work: Work;
  tools?: number;
  /** mcp-hub takes no request over 100 kB. */
  refusedByHub?: boolean;
}

const INPUTS: Record<string, Input> = {
  '1 MB of Chinese': { work: bulk('repeat', CHINESE, 1e6) },
  '1 MB image': { work: bulk('image', 'iVBORw0KGgo+/AAA', 1e6) },
  '10,000 rows': { work: rows(ROW, 10_000) },
  '1 MB of lines': { work: bulk('repeat', 'A line of a log.\n', 1e6) },
  '10 MB of lines': { work: bulk('repeat', 'A line of a log.\n', 1e7) },
  'arguments 50 deep': { work: call('echo', nested(25)) },
  'arguments of 1,000 rows': { work: call('echo', { rows: Array(1000).fill(ROW) }) },
  'arguments of 1 MB': { work: call('echo', { document: CHINESE.repeat(18_000) }), refusedByHub: true },
  'list of 5,000 tools': { work: list(5000), tools: 5000 },
};

const inputs: Scenario = {
  name: 'inputs',
  about: 'Large and awkward arguments and results, one call at a time over HTTP: p50 in ms',
  async measure(run) {
    const table: Table = await inTurn(INPUTS, ({ work, tools, refusedByHub }) =>
      run.scope(async (run) => {
        const contenders = { ohmcp, 'bare forwarder': bareForwarder, ...(refusedByHub ? {} : { 'mcp-hub': mcpHub }) };
        const raced = await race(run, {
          upstream: stdioServer(tools),
          sessions: 1,
          work,
          contenders,
          pace: brisk(run.pace),
        });
        return Object.fromEntries(Object.entries(raced).map(([name, figures]) => [name, figures['p50 ms']]));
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

export const breadthScenarios = [doors, providers, inputs, sessions];
