/** One page of a file. Text is either exactly what the file holds or refused. */
import { constants, open } from 'node:fs/promises';

export const PAGE_BYTES = 100_000;
export const LARGEST_PAGE_BYTES = 1024 * 1024;
/** Opening a FIFO would otherwise wait for a writer. */
const FLAGS = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;

export interface PageRequest {
  offset?: number;
  length?: number;
  encoding?: string;
}

export interface Page {
  text: string;
  size: number;
  /** Absent on the last page. */
  next_offset?: number;
}

export async function readPage(path: string, { offset = 0, length, encoding = 'utf-8' }: PageRequest): Promise<Page> {
  const decoder = encoding === 'base64' ? undefined : new TextDecoder(encoding, { fatal: true, ignoreBOM: true });
  // Only in UTF-8 can it be told where the last whole character of a page ends.
  const isWhole = decoder !== undefined && decoder.encoding !== 'utf-8';
  const [bytes, size] = await readBytes(path, offset, isWhole ? LARGEST_PAGE_BYTES : (length ?? PAGE_BYTES));
  const isLast = offset + bytes.length >= size;
  if (!decoder)
    return { text: bytes.toString('base64'), size, next_offset: isLast ? undefined : offset + bytes.length };
  if (isWhole && !isLast) throw new Error(`over ${LARGEST_PAGE_BYTES} bytes, a file is read only as utf-8 or base64`);

  const text = decoded(() => decoder.decode(bytes, { stream: !isLast }));
  if (text === undefined) {
    const where = offset > 0 ? ` from byte ${offset}, which must be a "next_offset"` : '';
    const cure = 'Give its "encoding", such as gbk or utf-16le, or base64 for its bytes';
    throw new Error(`it is not ${decoder.encoding.toUpperCase()} text${where}. ${cure}`);
  }
  const next_offset = isLast ? undefined : offset + Buffer.byteLength(text);
  return { text: offset === 0 ? text.replace(/^\ufeff/, '') : text, size, next_offset };
}

function decoded(decode: () => string): string | undefined {
  try {
    const text = decode();
    return text.includes('\0') ? undefined : text;
  } catch {
    return undefined;
  }
}

async function readBytes(path: string, position: number, length: number): Promise<[bytes: Buffer, size: number]> {
  const file = await open(path, FLAGS);
  try {
    const stats = await file.stat();
    if (!stats.isFile()) throw new Error(stats.isDirectory() ? 'it is a folder' : 'it is not a regular file');
    if (position > stats.size) throw new Error(`it has only ${stats.size} bytes`);
    const { buffer, bytesRead } = await file.read({ buffer: Buffer.allocUnsafe(length), position });
    // A short read is the end, whatever the size was said to be.
    return [buffer.subarray(0, bytesRead), bytesRead < length ? position + bytesRead : stats.size];
  } finally {
    await file.close();
  }
}
