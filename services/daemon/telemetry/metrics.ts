import { listServers, type ServerStatus } from '../../core/admin/servers.ts';
import { PRODUCT } from '../../core/product.ts';
import { sum } from '../../core/telemetry/histogram.ts';
import { family, histograms, type Labels, type Sample } from '../../core/telemetry/prometheus.ts';
import type { Series } from '../../core/telemetry/series.ts';
import type { Tally } from '../../core/telemetry/tally.ts';
import type { Daemon } from '../daemon.ts';
import { savingsOf } from '../search/feature.ts';
import { workflowTotals } from '../workflow/totals.ts';

export function metricsOf(daemon: Daemon, tally: Tally): string {
  return [
    ...callMetrics(tally),
    ...serverMetrics(daemon),
    ...cacheMetrics(daemon),
    ...savingsMetrics(daemon),
    ...workflowMetrics(),
    ...processMetrics(daemon),
  ].join('');
}

function callMetrics(tally: Tally): string[] {
  const tools = Array.from(tally.tools.values(), (series): [Series, Labels] => [
    series,
    { server: series.server, tool: series.name },
  ]);
  const perTool = tools.flatMap(([series, labels]) => outcomeSamples(series, labels));
  const perAgent = [...tally.agents.values()].flatMap((series) => outcomeSamples(series, { agent: series.name }));
  const turnedAway = Array.from(tally.turnedAway, ([reason, count]): Sample => [count, { reason }]);
  return [
    family('calls_total', 'counter', 'Calls by tool and outcome.', perTool),
    histograms('call_duration_seconds', 'Time taken by calls that were not refused.', tools),
    family('agent_calls_total', 'counter', 'Calls by agent and outcome.', perAgent),
    family('turned_away_total', 'counter', 'Requests refused before they became calls.', turnedAway),
  ];
}

function outcomeSamples({ outcomes }: Series, labels: Labels): Sample[] {
  return Object.entries(outcomes)
    .filter(([, count]) => count > 0)
    .map(([outcome, count]) => [count, { ...labels, outcome }]);
}

function serverMetrics({ broker }: Daemon): string[] {
  // Apps come and go, and one app is a server for each of its users.
  const configured = listServers(broker).slice(0, broker.servers.definitions.length);
  const gauge = (name: string, help: string, read: (status: ServerStatus) => number | boolean): string =>
    family(
      name,
      'gauge',
      help,
      configured.map((status) => [Number(read(status)), { server: status.name }]),
    );
  return [
    gauge('server_enabled', 'Whether a server is switched on.', ({ enabled }) => enabled),
    gauge('server_failed', 'Whether a server has failed and not started since.', ({ state }) => state === 'failed'),
    gauge('server_instances', 'Running instances of a server.', ({ instances }) => instances),
    gauge('server_tools', 'Tools that a server lists.', ({ tools }) => tools),
    gauge('breaker_open', 'Whether calls to a failing server are paused.', ({ retryInMs }) => retryInMs !== undefined),
  ];
}

function cacheMetrics({ broker: { cache } }: Daemon): string[] {
  return [
    family('cache_hits_total', 'counter', 'Calls answered from the cache.', [[cache.hits]]),
    family('cache_misses_total', 'counter', 'Cacheable calls that went to a server.', [[cache.misses]]),
    family('cache_entries', 'gauge', 'Results in the cache.', [[cache.size.entries]]),
    family('cache_bytes', 'gauge', 'Size of the results in the cache.', [[cache.size.bytes]]),
  ];
}

/** Gauges, since the figures are net and can fall. */
function savingsMetrics(daemon: Daemon): string[] {
  const savings = Object.entries(savingsOf(daemon).report());
  const samples = (unit: 'bytes' | 'tokens'): Sample[] => savings.map(([by, saved]) => [saved[unit], { by }]);
  return [
    family('saved_bytes', 'gauge', 'What callers did not have to read.', samples('bytes')),
    family('saved_tokens', 'gauge', 'An estimate of the same in tokens.', samples('tokens')),
  ];
}

function workflowMetrics(): string[] {
  const { running, runs, failedRuns, steps, runMs, stepMs, queuedMs } = workflowTotals;
  const seconds = (name: string, help: string, ms: number): string =>
    family(`workflow_${name}_seconds_total`, 'counter', help, [[ms / 1000]]);
  return [
    family('workflow_runs_total', 'counter', 'Workflow runs that have ended.', [
      [runs - failedRuns, { status: 'completed' }],
      [failedRuns, { status: 'failed' }],
    ]),
    family('workflows_running', 'gauge', 'Workflow runs in progress.', [[running]]),
    family('workflow_steps_total', 'counter', 'Workflow steps that have ended.', [[steps]]),
    seconds('run', 'Time taken by runs.', runMs),
    seconds('step', 'Time taken by steps. Divided by that of runs, it is the speed-up.', stepMs),
    seconds('queued', 'Time that ready steps waited to start.', queuedMs),
  ];
}

function processMetrics({ broker, configError }: Daemon): string[] {
  const { user, system } = process.cpuUsage();
  const inFlight = sum(broker.agents.all.map((agent) => agent.inFlight));
  const sessions = [...broker.sessions].filter((session) => session.isConnected).length;
  return [
    family('build_info', 'gauge', 'The running version.', [[1, { version: PRODUCT.version }]]),
    family('config_valid', 'gauge', 'Whether the configuration file is in force.', [[configError ? 0 : 1]]),
    family('calls_in_flight', 'gauge', 'Calls that have begun and not ended.', [[inFlight]]),
    family('sessions', 'gauge', 'Connected clients.', [[sessions]]),
    family('start_time_seconds', 'gauge', 'When the daemon started.', [[performance.timeOrigin / 1000]]),
    family('cpu_seconds_total', 'counter', 'Processor time of the daemon.', [[(user + system) / 1e6]]),
    family('resident_memory_bytes', 'gauge', 'Resident memory of the daemon.', [[process.memoryUsage.rss()]]),
  ];
}
