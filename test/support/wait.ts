import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

/** Polls until `probe` gives something truthy, and returns it. */
export async function until(probe, timeoutMs = 15_000) {
  const late = new Error(`Still false after ${timeoutMs} ms: ${probe}`);
  const deadline = Date.now() + timeoutMs;
  for (;;) {
    const value = await probe();
    if (value) return value;
    if (Date.now() > deadline) throw late;
    await sleep(10);
  }
}

export function isRunning(pid) {
  try {
    process.kill(pid, 0);
    // In a container nobody may reap an orphan, and its remains still take signals.
    return process.platform !== 'linux' || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}
