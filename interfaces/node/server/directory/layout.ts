/** Where things lie in a server directory. Names are matched in any case, as on the Windows where many were made. */
import { type FSWatcher, readdirSync, watch } from 'node:fs';
import { basename, dirname, join } from 'node:path';

export const CONFIG_FILE = 'ServerConfig.json';
export const FOLDERS = { tools: 'Tools', resources: 'Resources', prompts: 'Prompts' } as const;
export type Section = keyof typeof FOLDERS;
export const SECTIONS = Object.keys(FOLDERS) as Section[];

/** Editors save in several steps. */
const QUIET_MS = 50;

export function pathIn(directory: string, name: string): string {
  const found = namesIn(directory).find((other) => other.toLowerCase() === name.toLowerCase());
  return join(directory, found ?? name);
}

/** A section's definitions, in order. Hidden files are an editor's or a system's. */
export function definitionFiles(directory: string, section: Section): string[] {
  const folder = pathIn(directory, FOLDERS[section]);
  return namesIn(folder).flatMap((name) => (/^[^.].*\.json$/i.test(name) ? [join(folder, name)] : []));
}

/** Calls `changed` once a burst of changes has ended. Returns what stops watching. */
export function watchDirectory(directory: string, changed: () => void): () => void {
  let watchers: FSWatcher[] = [];
  let timer: NodeJS.Timeout | undefined;
  const stop = (): void => {
    clearTimeout(timer);
    for (const watcher of watchers) watcher.close();
  };
  const touched = (): void => {
    clearTimeout(timer);
    timer = setTimeout(() => {
      // Any of the folders may have been made or replaced.
      begin();
      changed();
    }, QUIET_MS).unref();
  };
  const watchIfPossible = (folder: string, only?: string): FSWatcher[] => {
    try {
      const listener = (_: string, name: string | null): unknown => (!only || name === only) && touched();
      return [watch(folder, { persistent: false }, listener).on('error', touched)];
    } catch {
      // It does not exist yet, and the folder above will tell when it does.
      return [];
    }
  };
  const begin = (): void => {
    stop();
    const folders = [directory, ...SECTIONS.map((section) => pathIn(directory, FOLDERS[section]))];
    watchers = [
      ...watchIfPossible(dirname(directory), basename(directory)),
      ...folders.flatMap((folder) => watchIfPossible(folder)),
    ];
  };
  begin();
  return stop;
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder).sort();
  } catch (error) {
    if (['ENOENT', 'ENOTDIR'].includes((error as NodeJS.ErrnoException).code ?? '')) return [];
    throw error;
  }
}
