/** Cuts a text into the pieces that are searched and returned. A piece is a place in the file's bytes, not a copy. */

const LONGEST_BYTES = 1200;
/** A blank line ends a passage only once it has something to say. */
const SHORTEST_BYTES = 300;
const HEADING_CHARS = 120;
const HEADING = /^#{1,6}[ \t]+(?=\S)/;
const FENCE = /^\s*(?:```|~~~)/;
const LINE_BREAK = /\r\n|\r|\n/;

export interface Document {
  /** As a caller is shown it. */
  readonly name: string;
  /** UTF-8. */
  readonly bytes: Buffer;
}

export interface Passage {
  readonly document: Document;
  readonly start: number;
  readonly end: number;
  readonly firstLine: number;
  /** The last Markdown heading at or before its start. */
  readonly heading: string | undefined;
}

export function linesOf({ document, start, end }: Passage): string[] {
  return document.bytes.toString('utf8', start, end).split(LINE_BREAK);
}

/** Reads no further ahead than one passage, so that its caller can pause between any two. */
export function* passagesOf(document: Document): Generator<Passage> {
  const { bytes } = document;
  let heading: string | undefined;
  let isFenced = false;
  let line = 1;
  for (let start = bytes.toString('utf8', 0, 3) === '\ufeff' ? 3 : 0; start < bytes.length; ) {
    const firstLine = line;
    let next = start;
    let end = start;
    do {
      const { text, stop, after } = lineAt(bytes, next);
      const title = isFenced ? null : HEADING.exec(text);
      if (end > start && (title || stop - start > LONGEST_BYTES)) break;
      if (title)
        heading = bytes
          .toString('utf8', next + title[0].length, stop)
          .slice(0, HEADING_CHARS)
          .trim();
      if (FENCE.test(text)) isFenced = !isFenced;
      next = after;
      if (after > stop) line++;
      if (/[^ \t]/.test(text)) end = stop;
      else if (end === start || end - start >= SHORTEST_BYTES) break;
    } while (next < bytes.length && next - start < LONGEST_BYTES);
    yield { document, start, end, firstLine, heading };
    start = next;
  }
}

/** A line, or as much of it as fits a passage. Its `text` has a character for each byte, which serves to find marks. */
function lineAt(bytes: Buffer, start: number): { text: string; stop: number; after: number } {
  const ahead = bytes.toString('latin1', start, start + LONGEST_BYTES + 1);
  const found = LINE_BREAK.exec(ahead);
  if (found && found.index < LONGEST_BYTES) {
    const stop = start + found.index;
    return { text: ahead.slice(0, found.index), stop, after: stop + found[0].length };
  }
  const length = ahead.length <= LONGEST_BYTES ? ahead.length : cutIn(ahead);
  return { text: ahead.slice(0, length), stop: start + length, after: start + length };
}

/** After the last space or Chinese full stop, or else between two characters. */
function cutIn(ahead: string): number {
  const pause = Math.max(
    ahead.lastIndexOf(' ', LONGEST_BYTES - 2) + 1,
    ahead.lastIndexOf('\xe3\x80\x82', LONGEST_BYTES - 4) + 3,
  );
  if (pause > SHORTEST_BYTES) return pause;
  let length = LONGEST_BYTES - 1;
  while (length > SHORTEST_BYTES && (ahead.charCodeAt(length) & 0xc0) === 0x80) length--;
  return length;
}
