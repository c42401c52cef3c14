import type { IncomingMessage } from 'node:http';
import type { Agent } from '../../../core/guard/agent.ts';
import { HttpRefusal } from './respond.ts';

/** Says who sent an HTTP request. Both steps throw, or reject with, an `HttpRefusal`. */
export interface Authenticator {
  /** From the headers alone, so that a stranger's body is never read. */
  identify(request: IncomingMessage, isCrossOrigin: boolean): Agent | Promise<Agent>;
  /** Once the body has been read. */
  verify(request: IncomingMessage, agent: Agent, body: Buffer): Promise<void> | void;
}

export function tokenOf({ headers }: IncomingMessage): string | undefined {
  const { authorization } = headers;
  if (authorization?.slice(0, 7).toLowerCase() === 'bearer ') return authorization.slice(7).trim();
  return (headers['x-agent-token'] ?? headers['x-api-key']) as string | undefined;
}

export function unauthenticated(message: string, challenge = 'Bearer'): HttpRefusal {
  return new HttpRefusal('unauthenticated', message, { 'www-authenticate': challenge });
}
