import { closeSync, existsSync, fstatSync, openSync, renameSync, writeFileSync } from 'node:fs';

/** An append-only file that moves to `.1`, `.2`, … as it fills, and drops the oldest. */
export class RotatingFile {
  private descriptor: number | undefined = undefined;
  private bytes = 0;

  constructor(
    readonly path: string,
    private readonly maxBytes: number,
    private readonly olderFiles: number,
  ) {}

  /** Makes ready the file that the next text will go to, and returns its size. */
  open(): number {
    if (this.bytes >= this.maxBytes) this.rotate();
    if (this.descriptor !== undefined) return this.bytes;
    this.descriptor = openSync(this.path, 'a', 0o600);
    this.bytes = fstatSync(this.descriptor).size;
    return this.open();
  }

  append(text: string): void {
    this.open();
    const data = Buffer.from(text);
    writeFileSync(this.descriptor as number, data);
    this.bytes += data.length;
  }

  close(): void {
    if (this.descriptor !== undefined) closeSync(this.descriptor);
    this.descriptor = undefined;
    this.bytes = 0;
  }

  private rotate(): void {
    this.close();
    for (let age = this.olderFiles; age > 0; age--) {
      const newer = age === 1 ? this.path : `${this.path}.${age - 1}`;
      if (existsSync(newer)) renameSync(newer, `${this.path}.${age}`);
    }
  }
}
