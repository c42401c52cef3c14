/** The files that are indexed, and those that could not be. */
import { isUtf8 } from 'node:buffer';
import type { Stats } from 'node:fs';
import { readFile, realpath } from 'node:fs/promises';
import type { PassageIndex } from './passage-index.ts';
import type { Document } from './passages.ts';

const MIB = 1024 * 1024;
const FILE_BYTES = 64 * MIB;
const TOTAL_BYTES = 512 * MIB;
const MOST_FILES = 200_000;

export class Collection {
  /** Why, by name. A search reports these, since it cannot have looked in them. */
  readonly skipped = new Map<string, string>();
  private readonly files = new Map<string, { stamp: string; document?: Document }>();
  private bytes = 0;

  constructor(
    private readonly index: PassageIndex,
    readonly nameOf: (path: string) => string,
  ) {}

  /** Rejects with the reason if the file cannot be indexed. */
  async update(path: string, { ino, size, mtimeMs, ctimeMs }: Stats, hasChanged: boolean): Promise<void> {
    const stamp = `${ino} ${size} ${mtimeMs} ${ctimeMs}`;
    if (!hasChanged && this.files.get(path)?.stamp === stamp) return;
    await this.drop(path);
    if (size > FILE_BYTES) throw new Error(`it is over ${FILE_BYTES / MIB} MiB`);
    if (this.bytes + size > TOTAL_BYTES || this.files.size >= MOST_FILES) throw new Error('the index is full');
    // A folder above it may have become a link since it was listed.
    if ((await realpath(path)) !== path) return;
    const bytes = await readFile(path);
    if (!isUtf8(bytes) || bytes.includes(0)) {
      this.files.set(path, { stamp });
      throw new Error('it is not UTF-8 text, or holds NUL bytes; save it as UTF-8');
    }
    const document = { name: this.nameOf(path), bytes };
    this.files.set(path, { stamp, document });
    this.bytes += bytes.length;
    await this.index.add(document);
  }

  async drop(path: string): Promise<void> {
    const document = this.files.get(path)?.document;
    this.files.delete(path);
    this.skipped.delete(this.nameOf(path));
    if (!document) return;
    this.bytes -= document.bytes.length;
    await this.index.remove(document);
  }
}
