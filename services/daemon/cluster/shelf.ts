import type { Link, Script } from './link.ts';

/** KEYS are the texts by name, the names by expiry, and their total size. */
const DROP = `
  local function drop(name)
    local bytes = redis.call('HSTRLEN', KEYS[1], name)
    if bytes > 0 then redis.call('DECRBY', KEYS[3], bytes) end
    redis.call('ZREM', KEYS[2], name)
    return redis.call('HDEL', KEYS[1], name)
  end
  local function size() return {redis.call('HLEN', KEYS[1]), tonumber(redis.call('GET', KEYS[3]) or 0)} end
  local function keep(name, ms)
    redis.call('ZADD', KEYS[2], now + ms, name)
    for _, key in ipairs(KEYS) do if redis.call('PTTL', key) < tonumber(ms) then redis.call('PEXPIRE', key, ms) end end
  end`;

export const PUT = `${DROP}
  local name, text, maxEntries, maxBytes = ARGV[1], ARGV[2], tonumber(ARGV[4]), tonumber(ARGV[5])
  drop(name)
  if #text > maxBytes or maxEntries == 0 then return size() end
  while true do
    local first, held = redis.call('ZRANGE', KEYS[2], 0, 0, 'WITHSCORES'), size()
    if not first[1] or (tonumber(first[2]) > now and held[1] < maxEntries and held[2] + #text <= maxBytes) then break end
    drop(first[1])
  end
  redis.call('HSET', KEYS[1], name, text)
  redis.call('INCRBY', KEYS[3], #text)
  keep(name, ARGV[3])
  return size()`;

const RENEW = `${DROP}
  if tonumber(redis.call('ZSCORE', KEYS[2], ARGV[1]) or 0) <= now then return false end
  keep(ARGV[1], ARGV[2])
  return redis.call('HGET', KEYS[1], ARGV[1])`;

const REMOVE = `${DROP}
  local removed = 0
  for _, name in ipairs(redis.call('ZRANGE', KEYS[2], 0, -1)) do
    if string.sub(name, 1, #ARGV[1]) == ARGV[1] then removed = removed + drop(name) end
  end
  return {removed, size()}`;

export type Size = [entries: number, bytes: number];

/** Sets of texts that expire and are bounded in number and bytes. Those that would expire first make room. */
export class Shelves {
  /** The arguments are the name, the text, its lifetime, and the most entries and bytes. */
  readonly put: Script<Size>;
  /** Reads by name, and starts the given lifetime again. */
  readonly renew: Script<string | null>;
  /** By a prefix of the name. */
  readonly remove: Script<[removed: number, size: Size]>;

  constructor(private readonly link: Link) {
    this.put = link.script(PUT);
    this.renew = link.script(RENEW);
    this.remove = link.script(REMOVE);
  }

  keysOf(...name: string[]): [texts: string, expiries: string, bytes: string] {
    return [this.link.name(...name, 'texts'), this.link.name(...name, 'expiries'), this.link.name(...name, 'bytes')];
  }
}
