/** A stranger learns only that the daemon is alive, and an agent only of the servers that it may use. */
import { listServers } from '../../core/admin/servers.ts';
import type { Agent } from '../../core/guard/agent.ts';
import { PRODUCT } from '../../core/product.ts';
import type { Daemon } from '../daemon.ts';
import { sendJson } from '../doors/http/respond.ts';
import type { Visit } from '../doors/http/visit.ts';

/** A failed server leaves the status 200, since restarting the daemon would not cure it. */
export function answerHealth(daemon: Daemon, { response, agent }: Visit<Agent | undefined>): void {
  const { isDraining } = daemon.broker;
  const health = isDraining ? { status: 'stopping' } : agent ? detailFor(daemon, agent) : { status: 'ok' };
  sendJson(response, isDraining ? 503 : 200, JSON.stringify(health), { 'cache-control': 'no-store' });
}

function detailFor({ broker, http, configError, shared }: Daemon, agent: Agent): object {
  const { isOwner } = agent;
  const reached = new Set(http.stateless.of(agent).view.servers.map(({ name }) => name));
  const servers = listServers(broker)
    .filter(({ name }) => isOwner || reached.has(name))
    .map(({ name, state, retryInMs, cause }) => ({ name, state, retryInMs, cause: isOwner ? cause : undefined }));
  const isStoreUp = shared.isUp?.();
  const isDegraded =
    isStoreUp === false || servers.some(({ state }) => state === 'failed') || (isOwner && configError !== undefined);
  return {
    status: isDegraded ? 'degraded' : 'ok',
    version: PRODUCT.version,
    uptimeMs: Math.round(process.uptime() * 1000),
    configError: isOwner ? configError : undefined,
    store: isStoreUp === undefined ? undefined : isStoreUp ? 'up' : 'down',
    servers,
  };
}
