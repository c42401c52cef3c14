import type { Daemon } from '../../daemon/daemon.ts';

export function addModels(_daemon: Daemon): void {}
