/**
 * Redis decides which daemon gets a nonce. Each daemon also keeps every nonce in its own journal, so that they
 * outlive both a restart of Redis and the death of the daemon that took them.
 */
import type { NonceStore, Nonces } from '../auth/nonces.ts';
import { replayed } from '../auth/nonces.ts';
import { unauthenticated } from '../doors/http/authenticator.ts';
import type { Bus } from './bus.ts';
import { type Link, storeIsDown } from './link.ts';

/** A timestamp is cut to the second, and so is Redis's uptime. */
const ROUNDING_MS = 2000;

const SPEND = `
  if not redis.call('SET', KEYS[1], '', 'NX', 'PX', ARGV[1]) then return 0 end
  redis.call('PUBLISH', ARGV[2], ARGV[3])
  return 1`;

export function sharedNonces(link: Link, bus: Bus, journal: Nonces): NonceStore {
  const spendScript = link.script<number>(SPEND);
  bus.on('nonce', (text) => {
    const [digest = '', holder = '', expiresAt] = text.split(' ');
    return void journal.spend({ digest, holder, expiresAt: Number(expiresAt), sentAt: 0 }, Date.now());
  });

  return {
    async spend(nonce, now) {
      const { digest, holder, expiresAt, sentAt } = nonce;
      if (!link.isUp) throw storeIsDown('checking a nonce');
      journal.spend(nonce, now);
      // An earlier run of Redis may have given it away while this daemon was not listening.
      if (sentAt + ROUNDING_MS < link.epoch.startedAt) {
        throw unauthenticated('The request was signed before the shared store started. Sign it again');
      }
      const notice = bus.notice('nonce', `${digest} ${holder} ${expiresAt}`);
      const spend = (): Promise<number> =>
        spendScript([link.name('nonce', digest)], Math.max(1, expiresAt - now) + 60_000, bus.channel, notice);
      if (!(await link.require('checking a nonce', spend))) throw replayed();
    },
  };
}
