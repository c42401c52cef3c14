import type { OutgoingHttpHeaders, ServerResponse } from 'node:http';
import { watchBacklog } from '../backlog.ts';

/** Under the idle timeouts of common proxies. */
const HEARTBEAT_MS = 25_000;

/** A response as a stream of server-sent events. */
export class EventWriter {
  constructor(
    readonly response: ServerResponse,
    headers?: OutgoingHttpHeaders,
  ) {
    response.writeHead(200, {
      'content-type': 'text/event-stream',
      'cache-control': 'no-cache, no-transform',
      'x-accel-buffering': 'no',
      ...headers,
    });
    if (response.destroyed) return;
    const heartbeat = setInterval(() => this.write(':\n\n'), HEARTBEAT_MS).unref();
    response.on('close', () => clearInterval(heartbeat));
  }

  /** `data` must be one line. False if the client has gone. */
  send(data: string, event = 'message'): boolean {
    return this.write(`event: ${event}\ndata: ${data}\n\n`);
  }

  end(): void {
    this.response.end();
  }

  private write(text: string): boolean {
    if (this.response.destroyed || this.response.writableEnded) return false;
    this.response.write(text);
    watchBacklog(this.response);
    return true;
  }
}
