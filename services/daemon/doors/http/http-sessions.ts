import type { Broker } from '../../../core/broker.ts';
import type { Agent } from '../../../core/guard/agent.ts';
import { LIMITS } from '../../../core/limits.ts';
import type { Session } from '../../../core/session/session.ts';
import type { Discovery } from '../../../core/settings.ts';
import type { EventWriter } from './event-writer.ts';
import { HttpRefusal } from './respond.ts';

const MOST_UNDELIVERED = 64;
const SWEEP_MS = 60_000;

/** A session that outlives any one HTTP request, and the stream that carries what belongs to none. */
export class HttpSession {
  readonly id: string;
  readonly session: Session;
  /** Sweeps since its last request. */
  idleSweeps = 0;
  private stream: EventWriter | undefined = undefined;
  /** Clients open their stream a moment after the handshake, and again after a drop. */
  private undelivered: string[] = [];

  constructor(broker: Broker, agent: Agent, discovery: Discovery | undefined) {
    this.id = broker.host.randomId();
    this.session = broker.openSession(agent, { discovery, outlet: (text) => this.deliver(text) });
    this.session.closed.on(() => this.stream?.end());
  }

  get isIdle(): boolean {
    return this.session.open.size === 0 && (this.stream?.response.destroyed ?? true);
  }

  /** Replaces the stream, since a client that opens another has lost the first. */
  attach(stream: EventWriter): void {
    this.stream?.end();
    this.stream = stream;
    for (const text of this.undelivered.splice(0)) stream.send(text);
  }

  private deliver(text: string): boolean {
    if (this.stream?.send(text) || this.undelivered.includes(text)) return true;
    return this.undelivered.length < MOST_UNDELIVERED && text.length < 64 * 1024 && this.undelivered.push(text) > 0;
  }
}

/** Sessions by id. An id never authenticates: to any agent but its own, a session does not exist. */
export class HttpSessions {
  private readonly byId = new Map<string, HttpSession>();

  constructor(private readonly broker: Broker) {
    this.sweep();
  }

  open(agent: Agent, discovery: Discovery | undefined): HttpSession {
    // Some clients open a session for each call and never end it.
    if (agent.sessions.size >= LIMITS.sessionsPerAgent - 100) this.closeStalest(agent);
    const opened = new HttpSession(this.broker, agent, discovery);
    this.byId.set(opened.id, opened);
    opened.session.closed.on(() => this.byId.delete(opened.id));
    return opened;
  }

  get(id: string, agent: Agent): HttpSession {
    const found = this.byId.get(id);
    if (found?.session.agent !== agent) throw new HttpRefusal('not-found', 'Session not found. Initialize again');
    found.idleSweeps = 0;
    return found;
  }

  private closeStalest(agent: Agent): void {
    let stalest: HttpSession | undefined;
    for (const each of this.byId.values()) {
      if (each.session.agent === agent && each.isIdle && each.idleSweeps > (stalest?.idleSweeps ?? -1)) stalest = each;
    }
    stalest?.session.close();
  }

  private sweep(): void {
    for (const each of this.byId.values()) {
      each.idleSweeps = each.isIdle ? each.idleSweeps + 1 : 0;
      if (each.idleSweeps * SWEEP_MS > LIMITS.sessionIdleMs) each.session.close();
    }
    if (!this.broker.isDraining) this.broker.host.after(SWEEP_MS, () => this.sweep());
  }
}
