import type { ServerResponse } from 'node:http';
import type { Broker } from '../../../core/broker.ts';
import type { Agent } from '../../../core/guard/agent.ts';
import type { Cancellable } from '../../../core/session/receive.ts';
import type { Session } from '../../../core/session/session.ts';
import type { Discovery } from '../../../core/settings.ts';
import { getOrCreate } from '../../../core/support/collections.ts';

/** Without a session, hanging up is the only way to cancel. A held call must not stay to be approved beside its retry. */
export function cancelOnHangUp(response: ServerResponse, begun: Cancellable | undefined): void {
  if (begun) response.on('close', () => response.writableEnded || begun.cancel());
}

/** The sessions that requests with none of their own run in: one for each agent and way of asking. */
export class StatelessSessions {
  private readonly byAgent = new WeakMap<Agent, Map<string, Session>>();

  constructor(private readonly broker: Broker) {}

  of(agent: Agent, discovery?: Discovery, revision?: string): Session {
    const sessions = getOrCreate(this.byAgent, agent, () => new Map<string, Session>());
    return getOrCreate(sessions, (discovery ?? '') + (revision ?? ''), () =>
      this.broker.openSession(agent, { discovery, revision }),
    );
  }
}
