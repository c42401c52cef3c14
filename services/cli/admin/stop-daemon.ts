import { setTimeout as sleep } from 'node:timers/promises';
import { Home } from '../../daemon/home.ts';
import { readRunFile } from '../../daemon/run-file.ts';
import { askDaemon } from '../ask-daemon.ts';
import { withProgress } from '../terminal/progress.ts';

const PATIENCE_MS = 30_000;
const POLL_MS = 20;

/** Resolves once the daemon has gone. One on another machine can only be asked to go. */
export async function stopDaemon(): Promise<void> {
  const home = await Home.locate();
  const runId = process.env.OHMCP_URL ? undefined : readRunFile(home)?.runId;
  await askDaemon('ohmcp/daemon.stop');
  await withProgress('Letting calls in flight finish', async () => {
    for (const deadline = Date.now() + PATIENCE_MS; runId && readRunFile(home)?.runId === runId; await sleep(POLL_MS)) {
      if (Date.now() > deadline) throw new Error('The daemon has not stopped yet.');
    }
  });
}
