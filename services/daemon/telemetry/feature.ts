/** Health, statistics, metrics and traces. Calls are counted from the start; what exports them loads on first use. */
import { Json } from '../../core/protocol/json.ts';
import { optional } from '../../core/protocol/params.ts';
import { sum } from '../../core/telemetry/histogram.ts';
import { Monitor } from '../../core/telemetry/monitor.ts';
import { statsOf, workflowStats } from '../../core/telemetry/stats.ts';
import type { Daemon } from '../daemon.ts';
import { sendJson } from '../doors/http/respond.ts';
import { savingsOf } from '../search/feature.ts';
import { workflowTotals } from '../workflow/totals.ts';
import { answerHealth } from './health.ts';
import { addTracing } from './tracing.ts';

/** Less than is kept, so that a secret which was cut in two there is not shown in part. */
const CAUSE_CHARS = 1000;

export function addTelemetry(daemon: Daemon): void {
  const { broker, http, secrets } = daemon;
  const savings = savingsOf(daemon);
  const monitor = new Monitor(broker, () => sum(Object.values(savings.report()).map(({ tokens }) => tokens)));
  const stats = (limit?: number): Json =>
    Json.object({
      ...statsOf(broker, monitor, limit),
      savings: savings.report(),
      workflows: workflowStats(workflowTotals),
    });

  broker.methods.addForOwner({
    'ohmcp/stats.get': (params) => stats(optional(params, 'limit', 'number')),
    'ohmcp/stats.history': () => Json.of({ seconds: monitor.history.seconds(broker.host.now()) }),
    'ohmcp/calls.list'(params) {
      const calls = (optional(params, 'troubled', 'boolean') ? monitor.troubles : monitor.calls)
        .list()
        .slice(0, optional(params, 'limit', 'number'));
      for (const call of calls) call.cause &&= secrets.redact(call.cause).slice(0, CAUSE_CHARS);
      return Json.of({ calls });
    },
  });

  for (const path of ['/healthz', '/health']) {
    http.route('GET', path, { access: 'public', handle: (visit) => answerHealth(daemon, visit) });
  }
  for (const path of ['/stats', '/mcp/stats']) {
    http.route('GET', path, { access: 'owner', handle: ({ response }) => sendJson(response, 200, stats().text) });
  }
  http.route('GET', '/metrics', {
    access: 'owner',
    async handle({ response }) {
      const text = (await import('./metrics.ts')).metricsOf(daemon, monitor.tally);
      response.writeHead(200, { 'content-type': 'text/plain; version=0.0.4; charset=utf-8' }).end(text);
    },
  });
  addTracing(daemon);
}
