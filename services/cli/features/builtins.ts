import type { Daemon } from '../../daemon/daemon.ts';

export function addBuiltins(_daemon: Daemon): void {}
