import type { IncomingMessage } from 'node:http';
import type { Broker } from '../../core/broker.ts';
import type { Agent } from '../../core/guard/agent.ts';
import type { Config } from '../config/config.ts';
import { type Authenticator, tokenOf, unauthenticated } from '../doors/http/authenticator.ts';
import { isLoopback } from '../loopback.ts';

/** The daemon's authenticator. */
export class Guard implements Authenticator {
  constructor(private readonly broker: Broker) {}

  /** Throws a `UsageError`, and changes nothing, if the configuration is unsafe. Returns what applies it. */
  prepare(_config: Config): () => void {
    return () => undefined;
  }

  identify(request: IncomingMessage, isCrossOrigin: boolean): Agent | Promise<Agent> {
    const token = tokenOf(request);
    const mayBeAnonymous = token === undefined && !isCrossOrigin && isLoopback(request.socket.remoteAddress ?? '');
    const { agents } = this.broker;
    const agent = mayBeAnonymous ? agents.named('anonymous') : token && agents.withToken(token);
    if (agent) return agent;
    throw unauthenticated(token ? 'The token is not valid' : 'A token is needed: send "Authorization: Bearer TOKEN"');
  }

  verify(_request: IncomingMessage, _agent: Agent, _body: Buffer): void {}
}
