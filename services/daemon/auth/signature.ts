import { createHmac, timingSafeEqual } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { unauthenticated } from '../doors/http/authenticator.ts';

/** How far a timestamp may be from our clock, either way. */
export const WINDOW_MS = 5 * 60_000;

/** Header values are signed as the bytes that travel. */
function sign(key: string, timestamp: string, nonce: string, body: string | Buffer): Buffer {
  return createHmac('sha256', key).update(`${timestamp}\n${nonce}\n`, 'latin1').update(body).digest();
}

/** Returns the time of signing, in milliseconds. Throws an `HttpRefusal` that says what is wrong. */
export function checkSignature(headers: IncomingHttpHeaders, body: Buffer, key: string, now: number): number {
  const { 'x-agent-timestamp': timestamp, 'x-mcp-nonce': nonce, 'x-agent-signature': signature } = headers;
  if (!timestamp || !nonce || !signature) {
    throw unauthenticated('This agent must sign: send X-Agent-Timestamp, X-MCP-Nonce and X-Agent-Signature');
  }
  const signedAt = /^\d+$/.test(timestamp as string) ? Number(timestamp) * 1000 : Number.NaN;
  if (!(Math.abs(signedAt - now) <= WINDOW_MS)) {
    const clock = Math.floor(now / 1000);
    throw unauthenticated(`X-Agent-Timestamp must be in Unix seconds, within ${WINDOW_MS / 1000} of ${clock}`);
  }
  const hex = /^sha256=([0-9a-f]{64})$/i.exec(signature as string)?.[1];
  if (!hex) throw unauthenticated('X-Agent-Signature must be "sha256=" and 64 hexadecimal digits');
  if (timingSafeEqual(Buffer.from(hex, 'hex'), sign(key, timestamp as string, nonce as string, body))) return signedAt;
  throw unauthenticated('The signature does not match');
}
