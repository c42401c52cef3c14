/** The wire of workflows. Each handler is given the service, which its host loads on first use. */
import type { Caller } from '../caller.ts';
import { invalidParams, Refusal } from '../protocol/errors.ts';
import { EMPTY, Json } from '../protocol/json.ts';
import { readCount, readDecisions, readId } from './params.ts';
import { readPlan } from './plan.ts';
import type { RunKey } from './store.ts';
import type { Workflows } from './workflows.ts';

export function run(workflows: Workflows, params: Json, caller: Caller): Promise<Json> {
  const plan = readPlan(params);
  if (params.value.id == null) return workflows.runOnce(plan, caller);
  return workflows.runDurably(keyOf(params, caller), plan, caller);
}

export function resume(workflows: Workflows, params: Json, caller: Caller): Promise<Json> {
  return workflows.resume(keyOf(params, caller), readDecisions(params), caller);
}

export function get(workflows: Workflows, params: Json, caller: Caller): Promise<Json> {
  return workflows.get(keyOf(params, caller), readCount(params, 'version'));
}

export async function list(workflows: Workflows, _params: Json, { agent }: Caller): Promise<Json> {
  return Json.of({ runs: await workflows.list(agent.key) });
}

export async function forget(workflows: Workflows, params: Json, caller: Caller): Promise<Json> {
  await workflows.forget(keyOf(params, caller));
  return EMPTY;
}

export function activity({ activity: { totals, runs } }: Workflows): Json {
  return Json.of({ totals, runs });
}

/** As a tool, for a model: whatever is wrong with the workflow comes back as a result that it can act on. */
export async function runAsTool(workflows: Workflows, args: Json, caller: Caller): Promise<Json> {
  // A retry that no parked call has claimed: its run ended with a daemon, and starting again would repeat its writes.
  if (caller.request?.params.value.requestState !== undefined) {
    throw invalidParams('"requestState" was not issued here, or has expired');
  }
  try {
    const { text, value } = await run(workflows, args, caller);
    return Json.of({ content: [{ type: 'text', text }], isError: value.status !== 'completed' });
  } catch (error) {
    if (error instanceof Refusal) return error.toolResult;
    throw error;
  }
}

function keyOf(params: Json, { agent }: Caller): RunKey {
  return { owner: agent.key, id: readId(params) };
}
