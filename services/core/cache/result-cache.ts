import type { CacheSettings } from '../settings.ts';
import { DEFAULT_BOUNDS, MemoryResults, type ResultStore } from './store.ts';

/** The cache's store and its figures. pipeline/cache.ts decides what goes in and out. */
export class ResultCache {
  hits = 0;
  misses = 0;
  limits = DEFAULT_BOUNDS;
  store: ResultStore = new MemoryResults();

  get size(): ResultStore['size'] {
    return this.store.size;
  }

  configure(settings: CacheSettings = {}): void {
    this.limits = { ...DEFAULT_BOUNDS, ...settings };
    this.store.bound(this.limits);
  }
}
