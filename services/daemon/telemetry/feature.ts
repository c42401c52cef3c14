/** Counts calls from the start. Whatever reports on them loads when it is first asked. */
import { Json } from '../../core/protocol/json.ts';
import { Tally } from '../../core/telemetry/tally.ts';
import type { Daemon } from '../daemon.ts';
import { sendJson } from '../doors/http/respond.ts';
import { answerHealth } from './health.ts';

export function addTelemetry(daemon: Daemon): void {
  const { broker, http } = daemon;
  const tally = new Tally();
  broker.calls.on((record) => tally.count(record));
  broker.turnedAway.on(({ reason }) => tally.turnAway(reason));

  const stats = async (): Promise<Json> => Json.of({ ...(await import('./stats.ts')).statsOf(daemon, tally) });
  broker.methods.addForOwner({ 'ohmcp/stats.get': stats });

  for (const path of ['/healthz', '/health']) {
    http.route('GET', path, { access: 'public', handle: (visit) => answerHealth(daemon, visit) });
  }
  for (const path of ['/stats', '/mcp/stats']) {
    http.route('GET', path, {
      access: 'owner',
      handle: async ({ response }) => sendJson(response, 200, (await stats()).text),
    });
  }
  http.route('GET', '/metrics', {
    access: 'owner',
    async handle({ response }) {
      const text = (await import('./metrics.ts')).metricsOf(daemon, tally);
      response.writeHead(200, { 'content-type': 'text/plain; version=0.0.4; charset=utf-8' }).end(text);
    },
  });
}
