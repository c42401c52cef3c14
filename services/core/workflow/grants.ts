import type { Grant } from '../guard/policy.ts';
import { resolveLate } from '../methods/lookup.ts';
import { messageOf, Refusal } from '../protocol/errors.ts';
import type { Session } from '../session/session.ts';
import type { Plan, Step } from './plan.ts';

/** Rejects, naming the step, if a tool is hidden from the session or does not exist: the two look the same. */
export async function grantsFor(plan: Plan, session: Session): Promise<Map<Step, Grant>> {
  const grants = new Map<Step, Grant>();
  for (const step of plan.steps.values()) {
    const { id, tool } = step;
    const grant =
      session.view.resolve('tools', tool) ??
      (await resolveLate(session, 'tools', tool).catch((error) => {
        throw new Refusal('unavailable', `Step "${id}": ${messageOf(error)}`);
      }));
    if (!grant) {
      session.broker.turnedAway.emit({ agent: session.agent.name, target: tool.slice(0, 500), reason: 'unknown' });
      throw new Refusal('unknown', `Step "${id}": Unknown tool: ${tool.slice(0, 500)}`);
    }
    grants.set(step, grant);
  }
  return grants;
}
