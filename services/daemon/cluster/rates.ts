import type { Broker } from '../../core/broker.ts';
import { keyOf } from '../../core/cache/keys.ts';
import { burstOf } from '../../core/guard/agent.ts';
import { isCacheable } from '../../core/pipeline/cache.ts';
import type { RateStore } from '../../core/pipeline/limit.ts';
import type { RateLimit } from '../../core/settings.ts';
import type { Link } from './link.ts';

/** The bucket of core/guard/bucket.ts. One that has expired is full. */
const TAKE = `
  local perMs, burst = ARGV[1] / 60000, tonumber(ARGV[2])
  local bucket = redis.call('HMGET', KEYS[1], 'tokens', 'at')
  local tokens = math.min(burst, (bucket[1] or burst) + math.max(0, now - (bucket[2] or now)) * perMs)
  if tokens < 1 then return math.ceil((1 - tokens) / perMs) end
  redis.call('HSET', KEYS[1], 'tokens', tokens - 1, 'at', now)
  redis.call('PEXPIRE', KEYS[1], string.format('%d', math.ceil(burst / perMs)))
  return 0`;

export function redisRates(link: Link, { host, cache }: Pick<Broker, 'host' | 'cache'>): RateStore {
  const take = link.script<number>(TAKE);
  return (call) =>
    link.require('a rate limit', () => {
      const { agent } = call.caller;
      const { server } = call.grant.entry;
      const limit = agent.rateLimit as RateLimit;
      // Sent in the same turn, the two share one round trip.
      if (isCacheable(call) && !call.grant.needsApproval && !server.knowledge.usesRoots) {
        call.lookedUp = Promise.resolve(cache.store.lookUp(keyOf(host, call, true), server));
      }
      const terms = [limit.perMinute, burstOf(limit)];
      return take([link.name('bucket', agent.key, ...terms.map(String))], ...terms);
    });
}
