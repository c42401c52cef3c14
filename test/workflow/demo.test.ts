import { expect, test } from 'vitest';
import { runCli } from '../support/daemon.ts';

test('ohmcp demo makes its calls side by side, and measures what that saved', async () => {
  const { events, timing } = JSON.parse((await runCli(['demo', '--json'])).stdout);
  expect(timing.calls).toBe(6 + events.length + 1);
  expect(timing.inSequenceMs).toBeGreaterThan(timing.tookMs);
});
