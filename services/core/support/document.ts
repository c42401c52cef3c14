import type { Storage } from '../host.ts';

const VERSION = 1;

/** A JSON value kept in storage under a format version. */
export class StoredDocument<T> {
  constructor(
    private readonly storage: Storage,
    private readonly name: string,
  ) {}

  /** Throws if the stored text is damaged or newer: carrying on would overwrite it. */
  load(): T | undefined {
    const text = this.storage.read(this.name);
    if (text === undefined) return undefined;
    let stored: { version?: number; data?: T } | null;
    try {
      stored = JSON.parse(text);
    } catch {
      throw new Error(`The stored state "${this.name}" is not valid JSON. Restore it or remove it.`);
    }
    if (stored?.version === VERSION) return stored.data;
    throw new Error(`The stored state "${this.name}" has version ${stored?.version}; this ohmcp reads ${VERSION}.`);
  }

  save(data: T): void {
    this.storage.write(this.name, JSON.stringify({ version: VERSION, data }));
  }

  remove(): void {
    this.storage.remove(this.name);
  }
}
