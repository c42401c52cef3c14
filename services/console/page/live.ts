/**
 * The page asks and the daemon never pushes, so what an open console costs does not grow with the calls that it shows.
 * Each question waits for the answer to the last.
 */
import { useEffect, useState } from 'preact/hooks';
import { ask } from './daemon.ts';
import { Store, useStore } from './store.ts';

const HIDDEN_EVERY_MS = 10_000;

/** Raised to have everything asked again at once. */
const freshness = new Store(0);

export function refresh(): void {
  freshness.set(freshness.value + 1);
}

document.addEventListener('visibilitychange', () => document.hidden || refresh());

export interface Live<T> {
  /** The last answer, which stays while the next one is fetched. */
  data?: T;
  error?: string;
}

/** With no `method` nothing more is asked, and with no `everyMs` it is asked once. */
export function useLive<T>(method: string | undefined, params: object = {}, everyMs?: number): Live<T> {
  const [live, setLive] = useState<Live<T>>({});
  const text = JSON.stringify(params);
  const fresh = useStore(freshness);

  useEffect(() => {
    let isCurrent = true;
    let timer: number | undefined;
    let shown: string | undefined;
    async function poll(name: string): Promise<void> {
      const next = await ask<T>(name, text).then(
        (data): Live<T> => ({ data }),
        ({ message }): Live<T> => ({ error: message }),
      );
      if (!isCurrent) return;
      // Most answers are the same as the last, and need no drawing.
      const answer = everyMs ? JSON.stringify(next) : '';
      if (answer !== shown) setLive(({ data }) => ({ data, ...next }));
      shown = answer;
      if (everyMs) timer = setTimeout(poll, document.hidden ? Math.max(everyMs, HIDDEN_EVERY_MS) : everyMs, name);
    }
    if (method) void poll(method);
    return () => {
      isCurrent = false;
      clearTimeout(timer);
    };
  }, [method, text, everyMs, fresh]);
  return live;
}
