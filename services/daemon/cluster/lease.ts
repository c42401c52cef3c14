import type { Host } from '../../core/host.ts';
import { ignore } from '../../core/support/waiting.ts';
import type { Link } from './link.ts';

const LEASE_MS = 4000;

const TAKE = `return redis.call('SET', KEYS[1], ARGV[1], 'NX', 'PX', ${LEASE_MS})`;
/** A lifetime of 0 ends it. */
const EXTEND = `if redis.call('GET', KEYS[1]) == ARGV[1] then redis.call('PEXPIRE', KEYS[1], ARGV[2]) end`;

/** Sole charge of something, for as long as this daemon lives. It can lapse, so a script that writes checks `token`. */
export class Lease {
  private cancelRenewal: () => void = ignore;

  private constructor(
    private readonly link: Link,
    private readonly host: Host,
    readonly key: string,
    readonly token: string,
  ) {
    this.renewLater();
  }

  /** Undefined if another has it. */
  static async take(link: Link, host: Host, key: string): Promise<Lease | undefined> {
    const token = host.randomId();
    return (await link.script(TAKE)([key], token)) ? new Lease(link, host, key, token) : undefined;
  }

  release(): Promise<void> {
    this.cancelRenewal();
    return this.extend(0);
  }

  private renewLater(): void {
    this.cancelRenewal = this.host.after(LEASE_MS / 4, () => {
      void this.extend(LEASE_MS);
      this.renewLater();
    });
  }

  private extend(ms: number): Promise<void> {
    return this.link.script(EXTEND)([this.key], this.token, ms).then(ignore, ignore);
  }
}
