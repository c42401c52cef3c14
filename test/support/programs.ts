// Suites that need a program are left out where it is missing, except in CI, where they then fail.
import { spawnSync } from 'node:child_process';

export function available(what, isPresent) {
  if (isPresent || process.env.CI === 'true') return true;
  process.stderr.write(`Leaving out a suite that needs ${what}.\n`);
  return false;
}

export const runs = (program) => spawnSync(program, ['--version']).status === 0;
export const hasProgram = (program) => available(program, runs(program));
