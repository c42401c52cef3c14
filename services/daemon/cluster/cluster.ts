/** Several daemons as one. What can be shared goes to Redis; for what lives in one process, requests go to that process. */
import { randomBytes } from 'node:crypto';
import type { Call, Stage } from '../../core/pipeline/call.ts';
import type { Json } from '../../core/protocol/json.ts';
import { ignore } from '../../core/support/waiting.ts';
import { type Config, UsageError } from '../config/config.ts';
import type { Daemon } from '../daemon.ts';
import { shareAdministration } from './administration.ts';
import { Bus } from './bus.ts';
import { redisHandles } from './handles.ts';
import { Homes, holdsState } from './homes.ts';
import { Link, storeIsDown } from './link.ts';
import { Members } from './members.ts';
import { sharedNonces } from './nonces.ts';
import { peerUrlOf } from './peer.ts';
import { redisRates } from './rates.ts';
import { PeerRelay } from './relay.ts';
import { RedisResults } from './results.ts';
import { RedisRunStore } from './runs.ts';
import { Shelves } from './shelf.ts';
import { WriteMarks } from './write-marks.ts';

export function joinCluster(daemon: Daemon, store: string, listen: Config['listen']): void {
  const { broker, http, guard, secrets } = daemon;
  const { host } = broker;
  const url = URL.parse(store);
  if (!url || !/^rediss?:$/.test(url.protocol)) throw new UsageError('"store" must begin with redis:// or rediss://');
  const { peerUrl } = listen || {};
  if (peerUrl && !peerUrlOf(peerUrl)) {
    throw new UsageError('"listen.peerUrl" must begin with http:// or https://');
  }
  secrets.add(url.password);

  const self = `d${randomBytes(6).toString('hex')}`;
  const { randomId } = host;
  host.randomId = () => `${self}-${randomId()}`;

  const link = new Link(store, host.log);
  const bus = new Bus(link, host, self);
  const members = new Members(link, bus, host, () => peerAddress(daemon, link));
  const homes = new Homes(link, members, broker, self);
  const marks = new WriteMarks(link, members, broker, self);
  const shelves = new Shelves(link);
  const documents = shareAdministration(broker, link, bus);
  // The heartbeat comes last: it tells the others that all this daemon knows is in Redis.
  link.catchUps.push(
    () => documents.publish(),
    () => marks.markAll(),
    () => members.rejoin(() => homes.reassert()),
  );

  broker.rates = redisRates(link, broker);
  broker.cache.store = new RedisResults(link, members, shelves, self);
  broker.approvals.obstacle = () => (link.isUp ? undefined : storeIsDown('an approval'));
  broker.forward = sharing(homes, marks)(broker.forward);
  guard.sharedNonces = sharedNonces(link, bus, guard.journal);
  const relay = new PeerRelay(http, members, homes, self);
  http.relay = relay;
  Object.assign(daemon.shared, {
    handles: redisHandles(link, shelves),
    runs: new RedisRunStore(link, host),
    isUp: () => link.isUp,
  });

  daemon.openings.push(() => link.connect());
  broker.draining.on(() => {
    const drained = relay.drain();
    daemon.cleanups.push(() => drained);
  });
  daemon.cleanups.push(() => members.leave().then(() => link.close(), ignore));
}

function sharing(homes: Homes, marks: WriteMarks): Stage {
  return (next) =>
    async (call): Promise<Json> => {
      const { server, traits } = call.grant.entry;
      const { agent, session } = call.caller;
      const isAgentsOwn = holdsState(server) && (server.definition.scope === 'agent' || session.isStateless);
      if (isAgentsOwn && !homes.isKnownHere(agent)) await homes.assertHere(agent, server);
      if (!hasCacheableTool(call)) return next(call);
      marks.follow(server);
      return traits.writes ? marks.around(server, () => next(call)) : next(call);
    };
}

function hasCacheableTool({ caller, grant }: Call): boolean {
  const { view } = caller.session;
  const cached = view.derive('servers with a cacheable tool', () => {
    return new Set(
      view.catalogue.entries.tools.filter(({ traits }) => traits.cacheTtlMs > 0).map(({ server }) => server.name),
    );
  });
  return cached.has(grant.entry.server.name);
}

/** A daemon that listens on every address is reached at the one that leads to Redis. */
function peerAddress({ config: { listen }, info }: Daemon, link: Link): string {
  if (listen === false || !info.url) return '';
  if (listen?.peerUrl) return listen.peerUrl;
  const url = new URL(info.url);
  const local = link.commands.stream.localAddress;
  if (local && ['0.0.0.0', '::'].includes(listen?.host ?? ''))
    url.hostname = local.includes(':') ? `[${local}]` : local;
  return url.origin;
}
