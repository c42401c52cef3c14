/**
 * A map for entries that come and go with every call. V8 links each outgrown table of a Map to the next, so once one
 * has reached the old generation, all later calls are kept alive until a full collection. Starting afresh cuts that chain.
 */
export class InFlight<K, V> {
  private map = new Map<K, V>();
  private removals = 0;

  get size(): number {
    return this.map.size;
  }

  get(key: K): V | undefined {
    return this.map.get(key);
  }

  set(key: K, value: V): void {
    this.map.set(key, value);
  }

  take(key: K): V | undefined {
    const value = this.map.get(key);
    if (this.map.delete(key) && ++this.removals > 2 * this.map.size) {
      this.map = this.map.size === 0 ? new Map() : new Map(this.map);
      this.removals = 0;
    }
    return value;
  }

  /** A copy, so that entries may leave while it is walked. */
  entries(): [K, V][] {
    return [...this.map];
  }

  values(): V[] {
    return [...this.map.values()];
  }
}
