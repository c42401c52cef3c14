import { realpathSync } from 'node:fs';

/** How to run this same ohmcp from a program that has no PATH to find it on. */
export function selfCommand(...args: string[]): { command: string; args: string[] } {
  const flags = process.execArgv.filter((flag) => flag === '--jitless');
  return { command: process.execPath, args: [...flags, realpathSync(process.argv[1] as string), ...args] };
}
