import type { Host } from '../host.ts';

export interface Deferred<T> {
  readonly promise: Promise<T>;
  resolve(value: T | Promise<T>): void;
  reject(cause: unknown): void;
}

export function deferred<T = void>(): Deferred<T> {
  const handle = {} as { -readonly [K in keyof Deferred<T>]: Deferred<T>[K] };
  handle.promise = new Promise((resolve, reject) => Object.assign(handle, { resolve, reject }));
  return handle;
}

export function sleep(host: Host, ms: number): Promise<void> {
  return new Promise((resolve) => host.after(ms, resolve));
}

/** Waits for `work` to settle, either way, but no longer than `ms`. Says whether it did. */
export function settlesWithin(host: Host, ms: number, work: Promise<unknown>): Promise<boolean> {
  return new Promise((resolve) => {
    const cancel = host.after(ms, () => resolve(false));
    const settled = (): void => {
      cancel();
      resolve(true);
    };
    work.then(settled, settled);
  });
}

export function ignore(): void {}
