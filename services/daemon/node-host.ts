import { hash, randomBytes } from 'node:crypto';
import type { Host, Logger, Storage } from '../core/host.ts';

/** Node turns a longer delay into none. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export function nodeHost(log: Logger, storage: Storage): Host {
  return {
    log,
    storage,
    now: Date.now,
    monotonic: () => process.uptime() * 1000,
    randomId: () => randomBytes(24).toString('base64url'),
    sha256: (text) => hash('sha256', text),
    after(ms, task) {
      const timer = setTimeout(task, Math.min(ms, LONGEST_TIMER_MS)).unref();
      return () => clearTimeout(timer);
    },
  };
}
