/**
 * The result cache on Redis. A result is good only in the generation that its read began in, which is made of the
 * run of Redis, a part that all servers share, and a part that each write to the server replaces. After a space
 * comes the number of removals: one ends the reads under way, and leaves the other results alone.
 */
import { DEFAULT_BOUNDS, type Found, type ResultStore, type Stored } from '../../core/cache/store.ts';
import type { Server } from '../../core/providers/server.ts';
import type { CacheSettings } from '../../core/settings.ts';
import { ignore } from '../../core/support/waiting.ts';
import type { Link, Script } from './link.ts';
import { type Members, SILENT_MS } from './members.ts';
import { PUT, type Shelves, type Size } from './shelf.ts';
import { writeKeys } from './write-marks.ts';

const LOOK_UP = `
  if redis.call('ZCOUNT', KEYS[1], '-inf', now - ${SILENT_MS}) + redis.call('ZCOUNT', KEYS[4], now, '+inf') > 0 then return {} end
  local generation = ARGV[2] .. (redis.call('GET', KEYS[2]) or '') .. '/' .. (redis.call('GET', KEYS[3]) or '')
  local text = redis.call('HGET', KEYS[5], ARGV[1])
  local isGood = text and string.sub(text, 1, #generation + 1) == generation .. ' '
  return {generation .. ' ' .. (redis.call('GET', KEYS[6]) or ''), isGood and text}`;

const SAVE = `if (redis.call('GET', ARGV[6]) or '') ~= ARGV[7] then return false end ${PUT}`;

/** Redis refuses a lifetime that overflows its clock, and a server may name any. */
const LONGEST_MS = 365 * 24 * 3600_000;

const NOTHING: Found = { generation: undefined };
/** Writes pay for being marked only on a server with a cacheable tool, so resources are not kept here. */
const isOfTool = (key: string): boolean => /^\S+ "(?:[^"\\]|\\.)*" \w+ tools\/call /.test(key);

export class RedisResults implements ResultStore {
  /** As of this daemon's last change. */
  size = { entries: 0, bytes: 0 };
  private bounds = DEFAULT_BOUNDS;
  private readonly keys: [string, string, string];
  private readonly removalsKey: string;
  private readonly saveScript: Script<Size | null>;
  private readonly lookUpScript: Script<[generation?: string, entry?: string | null]>;

  constructor(
    private readonly link: Link,
    private readonly members: Members,
    private readonly shelves: Shelves,
    private readonly self: string,
  ) {
    this.keys = shelves.keysOf('cache');
    this.removalsKey = link.name('cache', 'removals');
    this.saveScript = link.script(SAVE);
    this.lookUpScript = link.script(LOOK_UP);
  }

  bound(bounds: Required<CacheSettings>): void {
    this.bounds = bounds;
  }

  async lookUp(key: string, server: Server): Promise<Found> {
    const { link, members } = this;
    if (!link.isUp || !isOfTool(key)) return NOTHING;
    const keys = [members.keys[0], members.keys[2], ...writeKeys(link, server.name), this.keys[0], this.removalsKey];
    const [generation, entry] = await this.lookUpScript(keys, this.nameOf(key, server), link.epoch.id).catch(() => []);
    if (generation === undefined || !entry) return { generation };
    const cut = entry.indexOf('\n');
    const [, storedAt = 0, expiresAt = 0] = entry.slice(0, cut).split(' ').map(Number);
    return { generation, stored: { generation, storedAt, expiresAt, text: entry.slice(cut + 1) } };
  }

  /** Not waited for. A look-up that follows on this daemon goes down the same connection, and so finds it. */
  save(key: string, server: Server, { text, generation, storedAt, expiresAt }: Stored): void {
    const { maxEntries, maxBytes } = this.bounds;
    if (!this.link.isUp || text.length > maxBytes) return;
    const [ofWrites, removals = ''] = String(generation).split(' ');
    const entry = `${ofWrites} ${storedAt} ${expiresAt}\n${text}`;
    const terms = [Math.min(Math.ceil(expiresAt - storedAt), LONGEST_MS), maxEntries, maxBytes];
    const saved = this.saveScript(this.keys, this.nameOf(key, server), entry, ...terms, this.removalsKey, removals);
    saved.then((size) => size && this.note(size), ignore);
  }

  remove(keyPrefix: string): Promise<number> {
    return this.link.require('changing the cache', async () => {
      await this.link.commands.incr(this.removalsKey);
      const [removed, size] = await this.shelves.remove(this.keys, keyPrefix);
      this.note(size);
      return removed;
    });
  }

  /** What a private instance said is good only for that instance, and so for this daemon. */
  private nameOf(key: string, { definition }: Server): string {
    return definition.scope === 'shared' ? key : `${key}\n${this.self}`;
  }

  private note([entries, bytes]: Size): void {
    this.size = { entries, bytes };
  }
}
