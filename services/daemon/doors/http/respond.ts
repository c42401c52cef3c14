import type { OutgoingHttpHeaders, ServerResponse } from 'node:http';
import { CODES, RpcError } from '../../../core/protocol/errors.ts';
import { formatError, type Id, NO_ID } from '../../../core/protocol/message.ts';

const REASONS = {
  malformed: [400, CODES.invalidRequest],
  unauthenticated: [401, CODES.unauthenticated],
  denied: [403, CODES.denied],
  'not-found': [404, CODES.invalidRequest],
  'wrong-method': [405, CODES.invalidRequest],
  replayed: [409, CODES.replayed],
  'too-large': [413, CODES.invalidRequest],
  limited: [429, CODES.limited],
  unavailable: [503, CODES.unavailable],
} as const;

/** A request that is turned away at the door, with a status and a JSON-RPC error. */
export class HttpRefusal extends RpcError {
  readonly status: number;

  constructor(
    readonly reason: keyof typeof REASONS,
    message: string,
    readonly headers: OutgoingHttpHeaders = {},
  ) {
    super(REASONS[reason][1], message);
    this.status = REASONS[reason][0];
  }
}

export function sendJson(response: ServerResponse, status: number, text: string, headers?: OutgoingHttpHeaders): void {
  response.writeHead(status, {
    'content-type': 'application/json',
    'content-length': Buffer.byteLength(text),
    ...headers,
  });
  response.end(text);
}

export function sendRefusal(response: ServerResponse, refusal: HttpRefusal, id: Id = NO_ID): void {
  sendJson(response, refusal.status, formatError(id, refusal), refusal.headers);
}

export function sendEmpty(response: ServerResponse, status: number): void {
  response.writeHead(status, status === 204 ? undefined : { 'content-length': 0 }).end();
}
