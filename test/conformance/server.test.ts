// The official conformance suite, scored through the gateway.
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { startDaemon } from '../support/daemon.ts';
import { hasShared, sharedPath } from '../support/shared.ts';

describe.skipIf(!hasShared).each([false, true])('jitless: %s', (jitless) => {
  test.each([
    ['2025-11-25', 30],
    ['2026-07-28', 37],
  ])('revision %s scores all %i', { timeout: 180_000 }, async (revision, scenarios) => {
    const { runConformance } = await import(sharedPath('tools/conformance.mjs'));
    const daemon = await startDaemon(undefined, { configFile: join(import.meta.dirname, `${revision}.json`), jitless });
    const { failed, passed, scored } = await runConformance(`${daemon.url}/mcp`, revision);
    expect({ failed, passed, scored }).toEqual({ failed: [], passed: scenarios, scored: scenarios });
  });
});
