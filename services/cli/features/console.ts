import type { Daemon } from '../../daemon/daemon.ts';

export function addConsole(_daemon: Daemon): void {}
