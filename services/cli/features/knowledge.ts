import type { Daemon } from '../../daemon/daemon.ts';

export function addKnowledge(_daemon: Daemon): void {}
