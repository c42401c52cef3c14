// JSON-RPC as far as the Kit reads it. Frames are written as text, around the parts that the app gives.
import type { JsonObject } from '../api/requests';

export type RequestId = number | string;

export interface RetryHint {
  retryAfterMs?: number;
}

export interface RpcError {
  code: number;
  message: string;
  data?: RetryHint;
}

export interface Message {
  id?: RequestId | null;
  method?: string;
  params?: JsonObject;
  result?: JsonObject;
  error?: RpcError;
}

/** Turns a result, and the frame that carried it, into what the app gets. It may throw a Failure. */
export type ReadResult = (result: JsonObject, frame: string) => Object;

export function notification(method: string, params: string): string {
  return `{"jsonrpc":"2.0","method":"${method}","params":${params}}`;
}

export function response(id: RequestId, member: 'result' | 'error', value: string): string {
  return `{"jsonrpc":"2.0","id":${JSON.stringify(id)},"${member}":${value}}`;
}

/** One member of an object, as text, or nothing if there is no value. */
export function member(name: string, value?: Object): string {
  return value === undefined ? '' : `"${name}":${JSON.stringify(value)}`;
}

/** Joins members, any of which may be empty. */
export function members(first: string, second: string): string {
  return first === '' || second === '' ? first + second : `${first},${second}`;
}
