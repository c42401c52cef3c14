/** The child's side of `Workers`. */
import { constants, setPriority } from 'node:os';
import { createInterface } from 'node:readline';
import { Worker } from 'node:worker_threads';

/** A job blocks the main thread, which would never notice that the daemon has been killed. */
const WATCHDOG = `setInterval(() => process.ppid !== ${process.ppid} && process.kill(process.pid, 'SIGKILL'), 500)`;

export function serveJobs<Job>(work: (job: Job) => unknown): void {
  yieldToDaemon();
  new Worker(WATCHDOG, { eval: true }).unref();
  createInterface({ input: process.stdin }).on('line', async (line) => {
    let reply: string;
    try {
      reply = lineOf({ answer: await work(JSON.parse(line)) });
    } catch (error) {
      reply = lineOf({ failure: (error as Error).message });
    }
    process.stdout.write(reply);
  });
}

/** Some versions of readline also end a line at two characters that JSON leaves as they are. */
export function lineOf(value: unknown): string {
  return `${JSON.stringify(value).replaceAll('\u2028', '\\u2028').replaceAll('\u2029', '\\u2029')}\n`;
}

function yieldToDaemon(): void {
  try {
    setPriority(constants.priority.PRIORITY_BELOW_NORMAL);
  } catch {
    // It is lower already.
  }
}
