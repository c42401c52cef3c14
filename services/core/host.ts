/** What the core needs from the platform that it runs on. It touches nothing else. */
export interface Host {
  /** Milliseconds since the Unix epoch. */
  now(): number;
  /** Milliseconds, with a fraction, on a clock that never jumps. */
  monotonic(): number;
  /** Runs `task` once, without keeping the process alive. Returns what cancels it. */
  after(ms: number, task: () => void): () => void;
  /** At least 128 unguessable bits, safe in a URL. */
  randomId(): string;
  /** In hexadecimal. */
  sha256(text: string): string;
  readonly log: Logger;
  readonly storage: Storage;
}

export type Logger = Record<'debug' | 'info' | 'warn' | 'error', (message: string, fields?: object) => void>;

/** Named texts that outlive the process. A name is `[a-z0-9/_-]+`; a write is whole or not at all. */
export interface Storage {
  read(name: string): string | undefined;
  write(name: string, text: string): void;
  remove(name: string): void;
}

export function memoryStorage(): Storage {
  const texts = new Map<string, string>();
  return {
    read: (name) => texts.get(name),
    write: (name, text) => void texts.set(name, text),
    remove: (name) => void texts.delete(name),
  };
}
