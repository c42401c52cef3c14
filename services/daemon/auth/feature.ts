import type { Daemon } from '../daemon.ts';

export function addAuth(_daemon: Daemon): void {}
