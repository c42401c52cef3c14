// Suites that need a program are left out where it is missing, except in CI, where they then fail.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { nodeHeaders } from './compile.ts';

function available(what, isPresent) {
  if (isPresent || process.env.CI === 'true') return true;
  process.stderr.write(`Leaving out a device suite that needs ${what}.\n`);
  return false;
}

const runs = (program) => spawnSync(program, ['--version']).status === 0;

export const hasCompiler = () =>
  available("Linux, g++ and Node's headers", process.platform === 'linux' && runs('g++') && existsSync(nodeHeaders));
export const hasGn = () => available('gn', runs('gn'));
