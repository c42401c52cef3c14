import type { Host } from '../../core/host.ts';
import { Emitter } from '../../core/support/emitter.ts';
import { ignore } from '../../core/support/waiting.ts';
import type { Bus } from './bus.ts';
import type { Link, Script } from './link.ts';
import { isAnswering } from './peer.ts';

const BEAT_MS = 1000;
/** A daemon that has been silent this long may be writing without saying so. Until it is back or buried, nothing is cached. */
export const SILENT_MS = 4000;

const RECALL = `
  for i = 1, #ARGV, 2 do
    if redis.call('ZADD', KEYS[1], 'NX', 0, ARGV[i]) == 1 then redis.call('HSET', KEYS[2], ARGV[i], ARGV[i + 1]) end
  end`;

/** A daemon that was silent may have written meanwhile, so its return outdates every cached result. */
const BEAT = `
  local last = redis.call('ZSCORE', KEYS[1], ARGV[1])
  if not last then return false end
  if last + ${SILENT_MS} < now then redis.call('SET', KEYS[3], now .. ARGV[1]) end
  redis.call('ZADD', KEYS[1], now, ARGV[1])
  redis.call('HSET', KEYS[2], ARGV[1], ARGV[2])
  local silent = redis.call('ZRANGEBYSCORE', KEYS[1], '-inf', now - ${SILENT_MS})
  return {redis.call('HGETALL', KEYS[2]), silent, redis.call('GET', KEYS[3])}`;

/** Refuses to bury a daemon that Redis itself still hears from: then only our way to it is broken. */
const BURY = `
  local last = redis.call('ZSCORE', KEYS[1], ARGV[1])
  if not last then return 1 end
  if ARGV[2] ~= '' and last + ${SILENT_MS} >= now and redis.call('PUBLISH', ARGV[2], 'ping - -') > 0 then return 0 end
  redis.call('ZREM', KEYS[1], ARGV[1])
  redis.call('HDEL', KEYS[2], ARGV[1])
  redis.call('SET', KEYS[3], now .. ARGV[1])
  return 1`;

/** The daemons of one store, and where they are. One is taken for dead only if neither we nor Redis can reach it. */
export class Members {
  /** Last heartbeats, addresses, and the generation that all cached results share. */
  readonly keys: [beats: string, addresses: string, generation: string];
  /** A daemon has joined, died, or come back from silence. */
  readonly changed = new Emitter();
  /** On the monotonic clock. */
  lastBeatAt = -Infinity;
  private generation = '';
  private addresses = new Map<string, string>();
  private readonly beatScript: Script<[addresses: string[], silent: string[], generation: string] | null>;
  private readonly recallScript: Script<null>;
  private readonly buryScript: Script<number>;
  private hasLeft = false;

  constructor(
    private readonly link: Link,
    private readonly bus: Bus,
    private readonly host: Host,
    private readonly ownAddress: () => string,
  ) {
    this.keys = [link.name('beats'), link.name('addresses'), link.name('generation')];
    this.beatScript = link.script(BEAT);
    this.recallScript = link.script(RECALL);
    this.buryScript = link.script(BURY);
    this.keepBeating();
  }

  get hasStore(): boolean {
    return this.link.isUp;
  }

  /**
   * Redis may have forgotten everyone, so all whom we knew are put back, as silent. This daemon is heard again only
   * after `restore`, so that nobody acts on the gaps meanwhile.
   */
  async rejoin(restore: () => Promise<void>): Promise<void> {
    await this.recallScript(this.keys, this.bus.self, this.ownAddress(), ...[...this.addresses].flat());
    await restore();
    await this.beat();
  }

  async addressOf(daemon: string): Promise<string | undefined> {
    if (!this.addresses.has(daemon) && this.link.isUp) await this.beat().catch(ignore);
    return this.addresses.get(daemon);
  }

  /** For a daemon that cannot be reached. Resolves with whether it now counts as dead. */
  async bury(daemon: string): Promise<boolean> {
    const isBuried = this.link.isUp && (await this.buryScript(this.keys, daemon, this.bus.channelOf(daemon))) === 1;
    if (isBuried) this.addresses.delete(daemon);
    return isBuried;
  }

  async leave(): Promise<void> {
    this.hasLeft = true;
    if (this.link.isUp) await this.buryScript(this.keys, this.bus.self, '').catch(ignore);
  }

  /** Tells Redis of this daemon, and learns of the others. */
  private async beat(): Promise<void> {
    if (this.hasLeft) return;
    this.lastBeatAt = this.host.monotonic();
    const answer = await this.beatScript(this.keys, this.bus.self, this.ownAddress());
    if (!answer) return this.link.restart('the other daemons took this one for dead');
    const [flat, silent, generation] = answer;
    if (generation !== this.generation) this.changed.emit();
    this.generation = generation;
    this.addresses = new Map(flat.flatMap((id, index) => (index % 2 ? [] : [[id, flat[index + 1] as string]])));
    for (const daemon of silent) this.examine(daemon).catch(ignore);
  }

  private async examine(daemon: string): Promise<void> {
    if (!(await isAnswering(this.addresses.get(daemon), daemon))) await this.bury(daemon);
  }

  private keepBeating(): void {
    if (this.link.isUp) {
      this.beat().catch(ignore);
      this.link.checkMessages();
    }
    if (!this.hasLeft) this.host.after(BEAT_MS, () => this.keepBeating());
  }
}
