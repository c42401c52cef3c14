import type { Dirent, Stats } from 'node:fs';
import { lstat, opendir } from 'node:fs/promises';
import { join } from 'node:path';
import type { Grant } from '../grant.ts';

const PAGE_ENTRIES = 1000;

export type EntryType = 'file' | 'directory' | 'symlink' | 'other';

export interface Listing {
  entries: { name: string; type: EntryType; size?: number }[];
  next_offset?: number;
}

export function typeOf(entry: Dirent | Stats): EntryType {
  if (entry.isFile()) return 'file';
  return entry.isDirectory() ? 'directory' : entry.isSymbolicLink() ? 'symlink' : 'other';
}

/** A page is sorted, but a huge folder is never held or sorted whole: its pages follow the system's order. */
export async function listFolder(grant: Grant, folder: string, offset: number): Promise<Listing> {
  const entries: Listing['entries'] = [];
  let seen = 0;
  for await (const entry of await opendir(folder, { bufferSize: 128 })) {
    if (++seen <= offset) continue;
    if (seen > offset + PAGE_ENTRIES) break;
    const { name } = entry;
    const path = join(folder, name);
    if (grant.isOffLimits(path)) continue;
    const stats = entry.isFile() ? await lstat(path).catch(() => undefined) : undefined;
    entries.push({ name, type: typeOf(entry), size: stats?.size });
  }
  entries.sort((a, b) => (a.name < b.name ? -1 : 1));
  return { entries, next_offset: seen > offset + PAGE_ENTRIES ? offset + PAGE_ENTRIES : undefined };
}
