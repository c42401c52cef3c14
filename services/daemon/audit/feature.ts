import type { Daemon } from '../daemon.ts';

export function addAudit(_daemon: Daemon): void {}
