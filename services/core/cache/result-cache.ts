import { LRUCache } from 'lru-cache';
import type { Server } from '../providers/server.ts';
import type { CacheSettings } from '../settings.ts';

const DEFAULTS = { maxEntries: 10_000, maxBytes: 32 * 1024 * 1024 };
const ENTRY_OVERHEAD_BYTES = 300;

export interface Stored {
  /** Text, so that nothing done to a result that was handed out can reach the stored one. */
  readonly text: string;
  readonly server: Server;
  readonly name: string;
  readonly argumentsHash: string;
  /** Of the server's writes, when the read began. */
  readonly generation: number;
  readonly storedAt: number;
  readonly expiresAt: number;
}

/** Results that may be served again, bounded in number and in bytes. */
export class ResultCache {
  hits = 0;
  misses = 0;
  limits = DEFAULTS;
  /** Made at the first result, because an LRU allocates for all of its entries at once. */
  private entries: LRUCache<string, Stored> | undefined = undefined;

  get size(): { entries: number; bytes: number } {
    return { entries: this.entries?.size ?? 0, bytes: this.entries?.calculatedSize ?? 0 };
  }

  configure(settings: CacheSettings = {}): void {
    const limits = { ...DEFAULTS, ...settings };
    if (limits.maxEntries !== this.limits.maxEntries || limits.maxBytes !== this.limits.maxBytes)
      this.entries = undefined;
    this.limits = limits;
  }

  get(key: string, server: Server, now: number): Stored | undefined {
    const stored = this.entries?.get(key);
    if (!stored) return undefined;
    // A server that was reconfigured is another object.
    const current = stored.server === server && server.writes.isUndisturbed(stored.generation);
    if (current && stored.storedAt <= now && now < stored.expiresAt) return stored;
    this.entries?.delete(key);
    return undefined;
  }

  set(key: string, stored: Stored): void {
    const { maxEntries: max, maxBytes: maxSize } = this.limits;
    if (max === 0 || maxSize === 0) return;
    this.entries ??= new LRUCache({
      max,
      maxSize,
      sizeCalculation: ({ text }) => bytesOf(text) + ENTRY_OVERHEAD_BYTES,
    });
    this.entries.set(key, stored);
  }

  /** Returns how many it removed. */
  remove(matches: (stored: Stored, key: string) => boolean): number {
    const keys = [...(this.entries ?? [])].filter(([key, stored]) => matches(stored, key)).map(([key]) => key);
    for (const key of keys) this.entries?.delete(key);
    return keys.length;
  }
}

/** An engine keeps a string in one byte a character only if all of them fit. */
function bytesOf(text: string): number {
  return /[\u0100-\uffff]/.test(text) ? 2 * text.length : text.length;
}
