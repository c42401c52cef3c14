// One keep-alive HTTP/1.1 connection on a raw socket. node:http's client costs more than the gateways it would measure.
import { connect, type Socket } from 'node:net';

/** Servers close idle connections after a few seconds; one that old is replaced rather than raced. */
const STALE_MS = 2000;
const NOTHING = Buffer.alloc(0);
/** All connections read into this, which spares each read a stream's bookkeeping and takes a large reply in few reads. */
const SCRATCH = Buffer.alloc(1024 * 1024);

export interface Receiver {
  head(head: string): void;
  data(bytes: Buffer): void;
  end(error?: Error): void;
}

export class HttpConnection {
  readonly #port: number;
  #socket: Socket | undefined;
  #receiver: Receiver | undefined;
  #usedAt = 0;
  #unread: Buffer = NOTHING;
  #expecting: 'head' | 'body' | 'chunk size' | 'chunk' | 'last chunk' = 'head';
  #remaining = 0;

  constructor(port: number) {
    this.#port = port;
  }

  /** One request at a time. Each line of `headers` ends in CRLF. */
  send(method: string, path: string, headers: string, body: string, receiver: Receiver): void {
    const now = performance.now();
    if (!this.#socket || now - this.#usedAt > STALE_MS) this.#open();
    this.#usedAt = now;
    this.#receiver = receiver;
    const length = `content-length: ${Buffer.byteLength(body)}`;
    this.#socket?.write(
      `${method} ${path} HTTP/1.1\r\nhost: 127.0.0.1:${this.#port}\r\n${headers}${length}\r\n\r\n${body}`,
    );
  }

  close(): void {
    this.#socket?.removeAllListeners('close').destroy();
    this.#socket = undefined;
  }

  #open(): void {
    this.close();
    const callback = (length: number): boolean => {
      this.#read(Buffer.from(SCRATCH.subarray(0, length)));
      return true;
    };
    this.#socket = connect({
      port: this.#port,
      host: '127.0.0.1',
      noDelay: true,
      onread: { buffer: SCRATCH, callback },
    })
      .on('error', (error) => this.#finish(error))
      .on('close', () => {
        this.#socket = undefined;
        this.#finish(new Error('The connection closed before the response ended'));
      });
  }

  #read(arrived: Buffer): void {
    const bytes = this.#unread.length > 0 ? Buffer.concat([this.#unread, arrived]) : arrived;
    let at = 0;
    while (at < bytes.length) {
      const next = this.#remaining > 0 ? this.#readContent(bytes, at) : this.#readFraming(bytes, at);
      if (next < 0) break;
      at = next;
    }
    this.#unread = at < bytes.length ? bytes.subarray(at) : NOTHING;
  }

  #readContent(bytes: Buffer, at: number): number {
    const end = Math.min(bytes.length, at + this.#remaining);
    this.#remaining -= end - at;
    this.#receiver?.data(bytes.subarray(at, end));
    if (this.#remaining === 0 && this.#expecting === 'body') this.#finish();
    return end;
  }

  /** Reads the head, a chunk's size or the line break after a chunk; -1 if it has not all arrived. */
  #readFraming(bytes: Buffer, at: number): number {
    const terminator = this.#expecting === 'head' ? '\r\n\r\n' : '\r\n';
    const end = bytes.indexOf(terminator, at, 'latin1');
    if (end < 0) return -1;
    if (this.#expecting === 'head') this.#readHead(bytes.toString('latin1', at, end));
    else if (this.#expecting === 'chunk') this.#expecting = 'chunk size';
    else if (this.#expecting === 'last chunk') this.#finish();
    else {
      this.#remaining = Number.parseInt(bytes.toString('latin1', at, end), 16);
      this.#expecting = this.#remaining > 0 ? 'chunk' : 'last chunk';
    }
    return end + terminator.length;
  }

  #readHead(head: string): void {
    this.#receiver?.head(head);
    const length = /^content-length: (\d+)/im.exec(head)?.[1];
    this.#expecting = length === undefined ? 'chunk size' : 'body';
    this.#remaining = Number(length ?? 0);
    if (length === '0') this.#finish();
  }

  #finish(error?: Error): void {
    const receiver = this.#receiver;
    this.#receiver = undefined;
    this.#expecting = 'head';
    this.#remaining = 0;
    receiver?.end(error);
  }
}
