import type { Daemon } from '../daemon.ts';

export function addTelemetry(_daemon: Daemon): void {}
