import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Storage } from '../../core/host.ts';

export function makePrivateFolder(path: string): void {
  mkdirSync(path, { recursive: true, mode: 0o700 });
}

/** Whole or not at all, even under SIGKILL, and by default for the user's eyes only. */
export function writeAtomically(path: string, content: string | Uint8Array, mode = 0o600): void {
  makePrivateFolder(dirname(path));
  const draft = `${path}.${process.pid}.tmp`;
  writeFileSync(draft, content, { mode, flush: true });
  renameSync(draft, path);
}

export function readIfPresent(path: string): string | undefined {
  try {
    return readFileSync(path, 'utf8');
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined;
    throw error;
  }
}

export function fileStorage(folder: string): Storage {
  const pathOf = (name: string): string => join(folder, `${name}.json`);
  return {
    read: (name) => readIfPresent(pathOf(name)),
    write: (name, text) => writeAtomically(pathOf(name), text),
    remove: (name) => rmSync(pathOf(name), { force: true }),
  };
}

/** The code of a system error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}
