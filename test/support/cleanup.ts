// Whatever a test starts is released when that test ends; what `beforeAll` starts, when the file ends.
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeEach } from 'vitest';

const releases = [];

async function releaseDownTo(depth) {
  while (releases.length > depth) await releases.pop()();
}

beforeEach(({ task, onTestFinished }) => {
  const depth = releases.length;
  // Concurrent tests interleave on the stack, so theirs wait for the end of the file.
  if (!task.concurrent) onTestFinished(() => releaseDownTo(depth));
});
afterAll(() => releaseDownTo(0));

export function onCleanup(release) {
  releases.push(release);
}

export function temporaryFolder() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'ohmcp-')));
  onCleanup(() => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
  return folder;
}
