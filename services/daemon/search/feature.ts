import type { Daemon } from '../daemon.ts';

export function addSearch(_daemon: Daemon): void {}
