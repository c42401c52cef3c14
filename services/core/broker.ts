/**
 * Whatever asks is a caller, whatever answers is a provider, and between them runs one pipeline.
 * A host makes a broker, configures it, and opens a session for each client that it has identified.
 */
import { addAgentAdmin } from './admin/agents.ts';
import { addServerAdmin } from './admin/servers.ts';
import { ResultCache } from './cache/result-cache.ts';
import { Directory } from './catalogue/directory.ts';
import type { Agent } from './guard/agent.ts';
import { Agents } from './guard/agents.ts';
import { Approvals } from './guard/approvals.ts';
import type { Host } from './host.ts';
import { LIMITS } from './limits.ts';
import { addLifecycle } from './methods/lifecycle.ts';
import { addLists } from './methods/lists.ts';
import { addOffers } from './methods/offers.ts';
import { addPrompts } from './methods/prompts.ts';
import { Methods } from './methods/registry.ts';
import { addResources } from './methods/resources.ts';
import { addTools } from './methods/tools.ts';
import type { CallRecord } from './pipeline/audit.ts';
import type { Attempt, Handler } from './pipeline/call.ts';
import { forward } from './pipeline/forward.ts';
import { memoryRates, type RateStore } from './pipeline/limit.ts';
import { createPipeline } from './pipeline/pipeline.ts';
import { PRODUCT } from './product.ts';
import { CODES, Refusal, RpcError } from './protocol/errors.ts';
import type { Implementation } from './protocol/types.ts';
import type { ToolChange } from './providers/pins.ts';
import type { ServerDefinition } from './providers/provider.ts';
import { Servers } from './providers/servers.ts';
import { Parking } from './session/parking.ts';
import { Session, type SessionOptions } from './session/session.ts';
import type { AgentSettings, CacheSettings } from './settings.ts';
import { Emitter } from './support/emitter.ts';
import { sleep } from './support/waiting.ts';

const DRAIN_POLL_MS = 10;
const FEATURES = [addLifecycle, addLists, addTools, addPrompts, addResources, addOffers, addServerAdmin, addAgentAdmin];

export interface BrokerSettings {
  servers: readonly ServerDefinition[];
  agents?: Record<string, AgentSettings>;
  ownerToken?: string;
  cache?: CacheSettings;
  approvalTimeoutMs?: number;
}

export interface TurnedAway {
  /** Undefined if the caller was not identified. */
  agent: string | undefined;
  /** The method, or the HTTP path. */
  target: string;
  reason: string;
}

export class Broker {
  readonly methods = new Methods();
  readonly cache = new ResultCache();
  readonly agents: Agents;
  readonly servers: Servers;
  readonly directory: Directory;
  readonly approvals: Approvals;
  readonly parking: Parking;
  /** A host may put a stage around it, as tracing does. */
  pipeline: Handler<Attempt>;
  /** These two are replaced when several daemons act as one. */
  rates: RateStore;
  forward: Handler;
  readonly sessions = new Set<Session>();

  readonly calls = new Emitter<CallRecord>();
  /** Requests that were turned away before they could become calls. */
  readonly turnedAway = new Emitter<TurnedAway>();
  readonly toolChanged = new Emitter<ToolChange>();
  readonly draining = new Emitter();
  isDraining = false;
  private lastSerial = 0;

  constructor(
    readonly host: Host,
    readonly info: Implementation = PRODUCT,
  ) {
    this.agents = new Agents(host);
    this.servers = new Servers(host, {
      changed: () => this.directory.invalidate(),
      toolChanged: (change) => this.toolChanged.emit(change),
    });
    this.directory = new Directory(host, this.servers);
    this.approvals = new Approvals(host);
    this.parking = new Parking(host);
    this.rates = memoryRates(host);
    this.forward = forward(host);
    this.pipeline = createPipeline(this);
    for (const add of FEATURES) add(this);

    this.agents.changed.on(() => this.directory.invalidate());
    this.agents.revoked.on((agent) => {
      for (const session of agent.sessions) session.close(new RpcError(CODES.unauthenticated, 'The agent was revoked'));
      this.servers.release(agent.key);
    });
    this.directory.changed.on(() => {
      for (const session of this.sessions) for (const listener of session.listeners) listener.checkLists();
    });
  }

  /** May be called again at any time. Throws, and changes nothing, if a grant is invalid. */
  configure({ servers, agents = {}, ownerToken, cache, approvalTimeoutMs = LIMITS.approvalMs }: BrokerSettings): void {
    this.agents.configure(agents, ownerToken);
    this.cache.configure(cache);
    this.approvals.timeoutMs = approvalTimeoutMs;
    this.servers.configure(servers);
    const prefixes = new Map(servers.map(({ name, settings }) => [name, settings.prefix ?? name]));
    this.directory.names.keepOnly(({ name, prefix }) => prefixes.get(name) === prefix);
  }

  /** Throws a `Refusal` if the agent has too many. */
  openSession(agent: Agent, options: SessionOptions): Session {
    const most = agent.app ? LIMITS.sessionsPerApp : LIMITS.sessionsPerAgent;
    if (agent.sessions.size >= most) throw new Refusal('limited', `This agent already has ${most} sessions open.`);
    const session = new Session(this, agent, options, ++this.lastSerial);
    this.sessions.add(session);
    agent.sessions.add(session);
    session.closed.on(() => {
      this.sessions.delete(session);
      agent.sessions.delete(session);
      this.servers.sessionClosed(session);
    });
    return session;
  }

  /** Refuses new requests, gives those in flight `graceMs` to finish, and stops every server. */
  async stop(graceMs: number): Promise<void> {
    this.isDraining = true;
    this.draining.emit();
    const deadline = this.host.monotonic() + graceMs;
    const isBusy = (): boolean => [...this.sessions].some((session) => session.open.size > 0);
    while (isBusy() && this.host.monotonic() < deadline) await sleep(this.host, DRAIN_POLL_MS);
    for (const session of this.sessions) session.close();
    await this.servers.stop();
  }
}
