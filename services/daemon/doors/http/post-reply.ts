import type { OutgoingHttpHeaders, ServerResponse } from 'node:http';
import { CODES, type RpcError } from '../../../core/protocol/errors.ts';
import type { Reply, ResultParts } from '../../../core/session/reply.ts';
import { EventWriter } from './event-writer.ts';
import { sendAnswer, sendEmpty, sendJson } from './respond.ts';

/** The modern era gives some errors a status. Those of the envelope are answered before a reply is made. */
const MODERN_STATUS: Record<number, number> = { [CODES.methodNotFound]: 404, [CODES.missingCapability]: 400 };

/** The response to one POST: plain JSON, unless something must be sent ahead of the answer. */
export class PostReply implements Reply {
  headers: OutgoingHttpHeaders | undefined = undefined;
  private stream: EventWriter | undefined = undefined;

  constructor(
    private readonly response: ServerResponse,
    private readonly accept: string,
    private readonly isModern: boolean,
  ) {}

  send(text: string): boolean {
    if (!this.accept.includes('text/event-stream') && !(this.isModern && this.accept.includes('*/*'))) return false;
    this.stream ??= new EventWriter(this.response, this.headers);
    return this.stream.send(text);
  }

  finish(text: string | undefined, error?: RpcError, parts?: ResultParts): void {
    const status = this.isModern && error && MODERN_STATUS[error.code];
    if (this.stream || (text !== undefined && this.accept === 'text/event-stream')) {
      if (text !== undefined) this.send(text);
      this.stream?.end();
    } else if (text === undefined) {
      sendEmpty(this.response, 202);
    } else if (status) {
      sendJson(this.response, status, text);
    } else {
      sendAnswer(this.response, text, parts, this.headers);
    }
  }
}
