import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import { Home } from '../../daemon/home.ts';
import { readRunFile } from '../../daemon/run-file.ts';
import { askDaemon } from '../ask-daemon.ts';

const PATIENCE_MS = 30_000;

export function register(program: Command): void {
  program
    .command('stop')
    .description('let calls in flight finish, then stop the daemon and its servers')
    .action(async () => {
      const home = await Home.locate();
      const runId = readRunFile(home)?.runId;
      await askDaemon('ohmcp/daemon.stop');
      for (const deadline = Date.now() + PATIENCE_MS; runId && readRunFile(home)?.runId === runId; await sleep(20)) {
        if (Date.now() > deadline) throw new Error('The daemon has not stopped yet.');
      }
    });
}
