/** All of workflows that is loaded on first use. */
import { messageOf } from '../../core/protocol/errors.ts';
import { getOrCreate } from '../../core/support/collections.ts';
import { Activity } from '../../core/workflow/activity.ts';
import { Workflows } from '../../core/workflow/workflows.ts';
import type { Daemon } from '../daemon.ts';
import { FileRunStore } from './file-store.ts';
import { workflowTotals } from './totals.ts';

export * as methods from '../../core/workflow/methods.ts';

const EXPIRY_EVERY_MS = 60 * 60_000;
const services = new WeakMap<Daemon, Workflows>();

export function workflowsOf(daemon: Daemon): Workflows {
  return getOrCreate(services, daemon, () => {
    const { host } = daemon.broker;
    return new Workflows(host, daemon.shared.runs ?? openFileStore(daemon), new Activity(host, workflowTotals));
  });
}

function openFileStore({ home, broker: { host } }: Daemon): FileRunStore {
  const store = new FileRunStore(home.path('runs'));
  const expire = (): void => {
    store.expire().catch((error) => host.log.warn('Expired runs were not removed', { cause: messageOf(error) }));
    host.after(EXPIRY_EVERY_MS, expire);
  };
  expire();
  return store;
}
