import type { Command } from 'commander';

export function register(_program: Command): void {}

export function demoServers(): Record<string, import('../../daemon/config/config.ts').ServerEntry> {
  return {};
}
