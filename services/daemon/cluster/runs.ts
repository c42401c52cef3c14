import type { Host } from '../../core/host.ts';
import { Refusal } from '../../core/protocol/errors.ts';
import { WORKFLOW_LIMITS } from '../../core/workflow/limits.ts';
import { type Claim, noRoom, type RunKey, type RunStore } from '../../core/workflow/store.ts';
import { Lease } from './lease.ts';
import type { Link, Script } from './link.ts';

const { keptMs, runsPerAgent, bytesPerAgent } = WORKFLOW_LIMITS;
const WHAT = 'a durable run';

/** KEYS are an owner's runs by last change, their sizes, and the total. ARGV[1] begins the key of each journal. */
const TIDY = `
  local function drop(id)
    redis.call('DEL', ARGV[1] .. id)
    redis.call('ZREM', KEYS[1], id)
    redis.call('INCRBY', KEYS[3], 0 - (redis.call('HGET', KEYS[2], id) or 0))
    redis.call('HDEL', KEYS[2], id)
  end
  for _, id in ipairs(redis.call('ZRANGEBYSCORE', KEYS[1], '-inf', now - ${keptMs})) do drop(id) end`;

/** Only the holder of the lease writes, and only to the journal as it knows it. A write is recorded before it runs. */
const APPEND = `${TIDY}
  local id, token, known, text = ARGV[2], ARGV[3], tonumber(ARGV[4]), ARGV[5]
  if redis.call('GET', KEYS[4]) ~= token or redis.call('STRLEN', ARGV[1] .. id) ~= known then return {'lost'} end
  local runs, bytes = redis.call('ZCARD', KEYS[1]), tonumber(redis.call('GET', KEYS[3]) or 0)
  if known == 0 and (runs >= ${runsPerAgent} or bytes >= ${bytesPerAgent}) then return {'full', runs, bytes} end
  redis.call('HSET', KEYS[2], id, redis.call('APPEND', ARGV[1] .. id, text))
  redis.call('INCRBY', KEYS[3], #text)
  redis.call('ZADD', KEYS[1], now, id)
  for _, key in ipairs({KEYS[1], KEYS[2], KEYS[3], ARGV[1] .. id}) do redis.call('PEXPIRE', key, ${keptMs}) end
  return {'ok'}`;

const REMOVE = `${TIDY}
  for _, id in ipairs(ARGV[2] and {ARGV[2]} or redis.call('ZRANGE', KEYS[1], 0, -1)) do drop(id) end`;

/** Durable runs on Redis. A run whose daemon has died is free again within seconds. */
export class RedisRunStore implements RunStore {
  private readonly appendScript: Script<[outcome: string, runs: number, bytes: number]>;
  private readonly removeScript: Script<null>;

  constructor(
    private readonly link: Link,
    private readonly host: Host,
  ) {
    this.appendScript = link.script(APPEND);
    this.removeScript = link.script(REMOVE);
  }

  async claim(key: RunKey): Promise<Claim> {
    const { link } = this;
    const { keys, journals, id } = this.placesOf(key);
    const lease = await link.require(WHAT, () => Lease.take(link, this.host, this.leaseOf(key)));
    if (!lease) throw new Refusal('unavailable', `The run "${key.id}" is in progress.`, { retryAfterMs: 1000 });
    const text = await this.read(key).catch((error) => lease.release().then(() => Promise.reject(error)));
    let known = Buffer.byteLength(text ?? '');
    const append = async (more: string): Promise<void> => {
      const [outcome, runs, bytes] = await this.appendScript(
        [...keys, lease.key],
        journals,
        id,
        lease.token,
        known,
        more,
      );
      if (outcome === 'full') throw noRoom(runs, bytes);
      if (outcome !== 'ok')
        throw new Refusal('unavailable', `This daemon no longer has charge of the run "${key.id}".`);
      known += Buffer.byteLength(more);
    };
    return {
      text,
      append: (more) => link.require(WHAT, () => append(more)),
      remove: async () => void (await link.require(WHAT, () => this.removeScript(keys, journals, id))),
      release: () => lease.release(),
    };
  }

  async isClaimedElsewhere(key: RunKey): Promise<boolean> {
    return (await this.link.require(WHAT, () => this.link.commands.exists(this.leaseOf(key)))) === 1;
  }

  async read(key: RunKey): Promise<string | undefined> {
    const { journals, id } = this.placesOf(key);
    return (await this.link.require(WHAT, () => this.link.commands.get(journals + id))) ?? undefined;
  }

  async *latest(owner: string, limit: number): AsyncIterable<string> {
    const { link } = this;
    const { keys, journals } = this.placesOf({ owner, id: '' });
    for (const id of await link.require(WHAT, () => link.commands.zrevrange(keys[0] as string, 0, limit - 1))) {
      const text = await link.require(WHAT, () => link.commands.get(journals + id));
      if (text !== null) yield text;
    }
  }

  async removeAll(owner: string): Promise<void> {
    const { keys, journals } = this.placesOf({ owner, id: '' });
    await this.link.require(WHAT, () => this.removeScript(keys, journals));
  }

  private leaseOf(key: RunKey): string {
    const { journals, id } = this.placesOf(key);
    return `${journals}${id}:lease`;
  }

  /** Names are in their JSON form, which no other name can run into. */
  private placesOf({ owner, id }: RunKey): { keys: string[]; journals: string; id: string } {
    const name = (part: string): string => this.link.name('runs', JSON.stringify(owner), part);
    return { keys: ['changed', 'sizes', 'bytes'].map(name), journals: name('journal:'), id: JSON.stringify(id) };
  }
}
