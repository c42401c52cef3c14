import type { Broker } from '../../core/broker.ts';
import { LIMITS } from '../../core/limits.ts';
import type { Server } from '../../core/providers/server.ts';
import type { Writes } from '../../core/providers/writes.ts';
import { ignore, sleep } from '../../core/support/waiting.ts';
import type { Link, Script } from './link.ts';
import { type Members, SILENT_MS } from './members.ts';

/** The mark of a daemon that died outlasts any write that it left running. */
const MARK_MS = LIMITS.silenceMs;
const RENEW_MS = MARK_MS / 5;
const RETRY_MS = 50;
/** For a heartbeat that was still on its way. */
const MARGIN_MS = 500;

const MARK = `
  redis.call('SET', KEYS[1], now .. ARGV[1] .. ARGV[2])
  redis.call('ZREMRANGEBYSCORE', KEYS[2], '-inf', now)
  if ARGV[3] == 'writing' then redis.call('ZADD', KEYS[2], now + ${MARK_MS}, ARGV[1]) else redis.call('ZREM', KEYS[2], ARGV[1]) end`;

export function writeKeys(link: Link, server: string): [generation: string, writers: string] {
  return [link.name('generation', server), link.name('writers', server)];
}

/**
 * Tells the other daemons when this one is writing to a server whose results are cached. Marks are sent even while the
 * link is catching up, or those that fell after `markAll` would be missed.
 */
export class WriteMarks {
  private readonly followed = new Map<Writes, string>();
  private readonly markScript: Script<null>;
  private lastMark = 0;

  constructor(
    private readonly link: Link,
    private readonly members: Members,
    private readonly broker: Broker,
    private readonly self: string,
  ) {
    this.markScript = link.script(MARK);
    this.keepRenewing();
  }

  /** From now on, whatever outdates the server here outdates it everywhere. */
  follow({ writes, name }: Server): void {
    if (this.followed.has(writes)) return;
    this.followed.set(writes, name);
    writes.settled.on(() => this.mark(writes, name).catch(ignore));
  }

  /** Runs a write once no daemon can serve what it is about to change. */
  async around<T>(server: Server, write: () => Promise<T>): Promise<T> {
    const { writes, name } = server;
    const { host } = this.broker;
    this.follow(server);
    writes.begin();
    try {
      // If Redis cannot be told, the others stop caching once they have missed this daemon's heartbeats.
      const isMissed = (): boolean => host.monotonic() > this.members.lastBeatAt + SILENT_MS + MARGIN_MS;
      const isMarked = (): Promise<boolean> =>
        this.mark(writes, name).then(
          () => true,
          () => false,
        );
      while (!(await isMarked()) && !isMissed()) await sleep(host, RETRY_MS);
      return await write();
    } finally {
      writes.end();
    }
  }

  /** Brings every mark up to date, since changes made while the link was down were not sent. */
  async markAll(): Promise<void> {
    await Promise.all(Array.from(this.followed, ([writes, name]) => this.mark(writes, name)));
  }

  private mark({ generation }: Writes, name: string): Promise<null> {
    return this.markScript(writeKeys(this.link, name), this.self, ++this.lastMark, generation ? 'done' : 'writing');
  }

  private keepRenewing(): void {
    for (const [writes, name] of this.followed) if (!writes.generation) this.mark(writes, name).catch(ignore);
    this.broker.host.after(RENEW_MS, () => this.keepRenewing());
  }
}
