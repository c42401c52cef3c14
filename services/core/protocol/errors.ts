import { Json } from './json.ts';

export const CODES = {
  parse: -32700,
  invalidRequest: -32600,
  methodNotFound: -32601,
  invalidParams: -32602,
  internal: -32603,
  legacyResourceNotFound: -32002,
  legacyUrlElicitation: -32042,
  headerMismatch: -32020,
  missingCapability: -32021,
  unsupportedVersion: -32022,
  // ohmcp's own lie outside the range that JSON-RPC and MCP reserve.
  unauthenticated: -31000,
  denied: -31001,
  limited: -31002,
  unavailable: -31003,
  outcomeUnknown: -31004,
  unapproved: -31005,
  replayed: -31006,
  cancelled: -31007,
} as const;

/** An error that the peer is told about. Anything else that is thrown is a fault, and the peer learns nothing of it. */
export class RpcError extends Error {
  constructor(
    readonly code: number,
    message: string,
    readonly data?: unknown,
    /** The error object as a peer sent it, to be relayed intact. */
    private readonly original?: Json,
  ) {
    super(message);
  }

  static received(error: Json): RpcError {
    const { code, message, data } = error.value;
    if (Number.isInteger(code) && typeof message === 'string')
      return new RpcError(code as number, message, data, error);
    return new RpcError(CODES.internal, 'The peer answered with a malformed error', error);
  }

  get json(): Json {
    return this.original ?? Json.object({ code: this.code, message: this.message, data: this.data });
  }
}

const REFUSAL_CODES = {
  unknown: CODES.invalidParams,
  invalid: CODES.invalidParams,
  denied: CODES.denied,
  limited: CODES.limited,
  unavailable: CODES.unavailable,
  'outcome-unknown': CODES.outcomeUnknown,
  unapproved: CODES.unapproved,
  cancelled: CODES.cancelled,
} as const;

export type RefusalReason = keyof typeof REFUSAL_CODES;

/** The broker's own reason for not completing a call, as opposed to an error that a server returned. */
export class Refusal extends RpcError {
  constructor(
    readonly reason: RefusalReason,
    message: string,
    readonly details?: { retryAfterMs?: number; uri?: string; stopping?: true },
  ) {
    super(REFUSAL_CODES[reason], message, details);
  }

  /** What a model can act on reaches it as a tool's result. */
  get toolResult(): Json {
    return Json.of({
      content: [{ type: 'text', text: this.message }],
      isError: true,
      _meta: { 'ohmcp/error': { code: this.code, ...this.details } },
    });
  }
}

export class TooLarge extends RpcError {
  constructor(maxBytes: number) {
    super(CODES.invalidRequest, `The message is larger than the limit of ${maxBytes} bytes`);
  }
}

export function invalidParams(message: string): RpcError {
  return new RpcError(CODES.invalidParams, message);
}

export function methodNotFound(method: string): RpcError {
  return new RpcError(CODES.methodNotFound, `Method not found: ${method.slice(0, 200)}`);
}

export function cancelled(): Refusal {
  return new Refusal('cancelled', 'The request was cancelled.');
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
