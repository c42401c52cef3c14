import type { Broker } from '../../../core/broker.ts';
import type { Agent } from '../../../core/guard/agent.ts';
import type { Session } from '../../../core/session/session.ts';
import type { Discovery } from '../../../core/settings.ts';
import { getOrCreate } from '../../../core/support/collections.ts';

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
