import type { Daemon } from '../../daemon/daemon.ts';

export function addWorkflows(_daemon: Daemon): void {}
