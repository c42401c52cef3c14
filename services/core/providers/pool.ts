import type { Caller } from '../caller.ts';
import type { Host } from '../host.ts';
import { LIMITS } from '../limits.ts';
import { Refusal } from '../protocol/errors.ts';
import type { Json } from '../protocol/json.ts';
import type { Session } from '../session/session.ts';
import { getOrCreate } from '../support/collections.ts';
import { Breaker } from './breaker.ts';
import { Instance } from './instance.ts';
import type { Server } from './server.ts';

/** A holder has its own breaker, so that an agent that crashes its instance shuts out nobody else. */
interface Holding {
  /** One for each set of roots. */
  instances: Instance[];
  readonly breaker: Breaker;
}

/** The instances of one server, by who holds them: an agent, a session, or all callers of one device user. */
export class Pool {
  /** Retired instances too, until they have stopped. */
  readonly all = new Set<Instance>();
  private readonly holdings = new Map<string, Holding>();
  private spare: Instance | undefined = undefined;
  private spareBreaker = new Breaker();

  constructor(
    private readonly host: Host,
    private readonly server: Server,
  ) {}

  holderOf(session: Session): string {
    const { scope } = this.server.definition;
    if (scope === 'shared') return session.agent.realm;
    return scope === 'agent' || session.isStateless ? session.agent.key : session.key;
  }

  /** The instance whose lists the session sees, if one is running. */
  peek(session: Session): Instance | undefined {
    return this.holdings.get(this.holderOf(session))?.instances.at(-1) ?? this.spare;
  }

  /** `roots` are the caller's, if the server is known to ask for them. */
  acquire(caller: Caller, roots: Json | undefined): Instance {
    const holder = this.holderOf(caller.session);
    const holding = this.holdings.get(holder) ?? this.hold(holder);
    this.assertClosed(holding.breaker);
    const existing = roots ? holding.instances.find((one) => one.roots.suits(caller, roots)) : holding.instances[0];
    if (existing) return existing;

    const adopts = this.spare && (!roots || this.spare.roots.suits(caller, roots));
    const instance = adopts ? (this.spare as Instance) : this.launch(holder, holding.breaker, roots);
    if (adopts) this.spare = undefined;
    instance.holder = holder;
    instance.breaker = holding.breaker;
    instance.roots.claimant = caller;
    holding.instances.push(instance);
    return instance;
  }

  /** An instance to learn the lists from. */
  acquireSpare(): Instance {
    this.assertClosed(this.spareBreaker);
    this.spare ??= this.launch(undefined, this.spareBreaker, undefined);
    return this.spare;
  }

  /** The longest that anyone is being turned away. */
  get pauseMs(): number {
    const now = this.host.monotonic();
    const pauses = Array.from(this.holdings.values(), ({ breaker }) => breaker.pauseMs(now));
    return Math.max(this.spareBreaker.pauseMs(now), ...pauses);
  }

  remove(instance: Instance): void {
    if (instance === this.spare) this.spare = undefined;
    const { holder } = instance;
    const holding = holder === undefined ? undefined : this.holdings.get(holder);
    if (!holding?.instances.includes(instance)) return;
    holding.instances = holding.instances.filter((other) => other !== instance);
    if (holding.instances.length === 0) this.server.knowledge.forgetPrivate(holder as string);
    if (instance.use === 'written') this.server.writes.outdate();
  }

  /** An agent was removed or a session has ended. */
  release(holder: string): void {
    for (const instance of this.holdings.get(holder)?.instances ?? []) instance.retire();
    this.holdings.delete(holder);
  }

  /** Resolves once the calls in flight have finished and the instances have stopped. */
  async retireAll(): Promise<void> {
    const instances = [...this.all];
    for (const instance of instances) instance.retire();
    this.holdings.clear();
    this.spareBreaker = new Breaker();
    await Promise.all(instances.map((instance) => instance.stopped));
  }

  private hold(holder: string): Holding {
    return getOrCreate(this.holdings, holder, () => ({ instances: [], breaker: new Breaker() }));
  }

  private assertClosed(breaker: Breaker): void {
    if (!breaker.hasOpened) return;
    const retryAfterMs = breaker.pauseMs(this.host.monotonic());
    if (retryAfterMs === 0) return;
    throw this.server.unavailable(this.server.cause ?? 'it keeps failing', { retryAfterMs, output: breaker.output });
  }

  private launch(holder: string | undefined, breaker: Breaker, roots: Json | undefined): Instance {
    const { problem } = this.server.definition;
    if (problem) throw this.server.unavailable(problem);
    if (this.server.isRetired) throw this.server.unavailable('it has been switched off or reconfigured');
    if (this.all.size >= LIMITS.instancesPerServer) this.makeRoom();
    const instance = new Instance(this.host, this.server, holder, breaker, roots);
    this.all.add(instance);
    void instance.stopped.then(() => this.all.delete(instance));
    return instance;
  }

  private makeRoom(): void {
    const oldest = [...this.all].find((instance) => instance.state === 'running' && instance.isDispensable);
    if (!oldest) throw new Refusal('limited', `Server "${this.server.name}" already has ${this.all.size} instances.`);
    oldest.stop();
  }
}
