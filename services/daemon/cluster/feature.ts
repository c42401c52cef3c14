import type { Config } from '../config/config.ts';
import type { Daemon } from '../daemon.ts';

/** One daemon needs no store, and loads none of this. */
export async function addCluster(daemon: Daemon, { store, listen }: Config): Promise<void> {
  if (store !== undefined) await (await import('./cluster.ts')).joinCluster(daemon, store, listen);
}
