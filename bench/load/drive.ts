// Closed-loop load: each session sends its next request when the last is answered.
import type { Session } from './session.ts';
import type { Work } from './work.ts';

const GRACE_MS = 60_000;

export interface Load {
  /** A session that is listed several times has that many requests in flight. */
  sessions: Session[];
  prefix: string;
  work: Work;
}

export type Figures = {
  'calls/s': number;
  'p50 ms': number;
  'p99 ms': number;
  /** Near 100, the generator and not the gateway set the pace. */
  'generator CPU %': number;
};

export function percentile(values: ArrayLike<number>, share: number): number {
  return Float64Array.from(values).sort()[Math.floor((values.length - 1) * share)] ?? Number.NaN;
}

async function within<T>(ms: number, pending: Promise<T>): Promise<T> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<never>((_, reject) => {
    timer = setTimeout(() => reject(new Error('A request was never answered')), ms);
  });
  return Promise.race([pending, late]).finally(() => clearTimeout(timer));
}

export async function drive({ sessions, prefix, work }: Load, ms: number): Promise<Figures> {
  const onEach = (run: (session: Session) => Promise<unknown>): Promise<unknown> =>
    within(ms + GRACE_MS, Promise.all(sessions.map(run)));
  // Untimed, so that reopening connections after another contender's turn counts against nobody.
  await onEach((session) => work(session, prefix));

  const latencies: number[] = [];
  const cpuBefore = process.cpuUsage();
  const startedAt = performance.now();
  await onEach(async (session) => {
    for (let sentAt = performance.now(); sentAt - startedAt < ms; sentAt = performance.now()) {
      latencies.push((await work(session, prefix)) - sentAt);
    }
  });
  const elapsed = performance.now() - startedAt;
  const { user, system } = process.cpuUsage(cpuBefore);
  return {
    'calls/s': (latencies.length / elapsed) * 1000,
    'p50 ms': percentile(latencies, 0.5),
    'p99 ms': percentile(latencies, 0.99),
    'generator CPU %': (user + system) / 10 / elapsed,
  };
}
