import { isUtf8 } from 'node:buffer';
import type { IncomingMessage } from 'node:http';
import { type Frame, garbledFrame, readClientFrame } from '../../core/protocol/message.ts';

export class TooLarge extends Error {
  constructor(maxBytes: number) {
    super(`The message is larger than the limit of ${maxBytes} bytes`);
  }
}

/** Calls back once: with the body, or with a `TooLarge` as soon as that is known, or with why it was cut off. */
export function readBody(message: IncomingMessage, maxBytes: number, done: (body: Buffer | Error) => void): void {
  let chunks: Buffer[] | undefined = [];
  let bytes = 0;
  const settle = (outcome: Buffer | Error): void => {
    if (!chunks) return;
    chunks = undefined;
    done(outcome);
  };
  if (Number(message.headers['content-length']) > maxBytes) settle(new TooLarge(maxBytes));
  message.on('data', (chunk: Buffer) => {
    bytes += chunk.length;
    if (bytes > maxBytes) settle(new TooLarge(maxBytes));
    else chunks?.push(chunk);
  });
  message.on('end', () => chunks && settle(chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks)));
  message.on('error', settle);
}

/** Trimming also drops a byte-order mark. */
export function textOf(body: Buffer): string {
  return body.toString().trim();
}

export function clientFrameOf(body: Buffer): Frame {
  return isUtf8(body) ? readClientFrame(textOf(body)) : garbledFrame(textOf(body));
}
