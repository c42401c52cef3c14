// What the two commands share: where the project is, and how they end.
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Command } from 'commander';

export const projectPath = (...parts: string[]): string => join(import.meta.dirname, '../..', ...parts);

/** npm runs a script in the project's folder, but a path that the user types starts at the user's. */
export const typedPath = (path: string): string => resolve(process.env.INIT_CWD ?? '', path);

/** What an image takes from dist/ into /system/etc/ohmcp. */
export const DAEMON_FILES = ['ohmcpd.cjs', 'lexicon.bin', 'lexicon.LICENSE.txt', 'THIRD-PARTY-NOTICES.txt'];

/** A failure that the user can put right, shown without a stack. */
export class Refusal extends Error {}

export function built(file: string): string {
  const path = projectPath('dist', file);
  if (!existsSync(path)) throw new Refusal(`${path} is missing. Run npm run build.`);
  return path;
}

/** Exits 1 on a refusal and 2 on wrong usage. */
export async function runProgram(program: Command): Promise<void> {
  for (const command of [program, ...program.commands]) {
    command.exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : 2));
  }
  try {
    await program.parseAsync();
  } catch (error) {
    console.error(error instanceof Refusal ? error.message : error);
    process.exitCode = 1;
  }
}
