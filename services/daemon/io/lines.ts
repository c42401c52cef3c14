/** Newline-delimited frames on a byte stream. */
import { isUtf8 } from 'node:buffer';
import type { Writable } from 'node:stream';

const NEWLINE = 0x0a;

export interface LineHandlers {
  line(text: string): void;
  /** Takes the lines that are not UTF-8, if they are to be told apart. */
  garbled?(lossyText: string): void;
  /** Called as soon as a line passes the limit. The rest of that line is dropped. */
  overflow(): void;
}

/** Returns what takes the stream's chunks. Only whole lines are decoded, so a character may be cut anywhere. */
export function lineReader(maxBytes: number, handlers: LineHandlers): (chunk: Buffer) => void {
  let held: Buffer[] = [];
  let heldBytes = 0;

  function hold(part: Buffer): void {
    if (heldBytes > maxBytes) return;
    heldBytes += part.length;
    if (heldBytes <= maxBytes) held.push(part);
    else {
      held = [];
      handlers.overflow();
    }
  }

  function emit(line: string): void {
    const text = line.trim();
    if (text) handlers.line(text);
  }

  return (chunk) => {
    let start = 0;
    // Whole lines are decoded together, unless one of them could be too long or garbled.
    const isSuspect = chunk.length > maxBytes || (handlers.garbled !== undefined && !isUtf8(chunk));
    while (heldBytes > 0 || isSuspect) {
      const end = chunk.indexOf(NEWLINE, start);
      hold(chunk.subarray(start, end < 0 ? chunk.length : end));
      if (end < 0) return;
      const line = Buffer.concat(held);
      [held, heldBytes, start] = [[], 0, end + 1];
      if (handlers.garbled && !isUtf8(line)) handlers.garbled(line.toString());
      else emit(line.toString());
    }
    const end = chunk[chunk.length - 1] === NEWLINE ? chunk.length : chunk.lastIndexOf(NEWLINE) + 1;
    if (end < chunk.length) hold(chunk.subarray(end));
    if (end > start)
      chunk
        .toString('utf8', start, end - 1)
        .split('\n')
        .forEach(emit);
  };
}

/** Writes all the lines of one turn of the event loop in one system call. */
export class LineWriter {
  private queued = '';
  private readonly flushLater = (): void => this.flush();

  constructor(
    private readonly output: Writable,
    private readonly flushed?: () => void,
  ) {}

  write(line: string): void {
    if (this.queued === '') setImmediate(this.flushLater);
    this.queued += `${line}\n`;
    // Also keeps the string far below the engine's limit.
    if (this.queued.length > 1024 * 1024) this.flush();
  }

  flush(): void {
    const text = this.queued;
    this.queued = '';
    if (text === '' || !this.output.writable) return;
    this.output.write(text);
    this.flushed?.();
  }
}
