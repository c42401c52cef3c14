import { join } from 'node:path';
import { expect, test } from 'vitest';
import { hasShared, sharedPath } from '../support/shared.ts';
import { startProgram } from './setup.ts';

test.skipIf(!hasShared).each([
  ['2025-11-25', 30],
  ['2026-07-28', 37],
])('a server on the public API scores all of revision %s, %i', { timeout: 180_000 }, async (revision, scenarios) => {
  const { runConformance } = await import(sharedPath('tools/conformance.mjs'));
  const { url } = await startProgram([], { program: join(import.meta.dirname, 'conformance-server.mjs') });
  const { failed, passed, scored } = await runConformance(url, revision);
  expect({ failed, passed, scored }).toEqual({ failed: [], passed: scenarios, scored: scenarios });
});
