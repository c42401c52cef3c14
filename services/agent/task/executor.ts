/** Runs a plan as a durable workflow, once a person has approved its writes. */
import { boundary } from '../../core/context/wording.ts';
import { canonical } from '../../core/protocol/canonical.ts';
import { Refusal } from '../../core/protocol/errors.ts';
import { Json } from '../../core/protocol/json.ts';
import { readPlan } from '../../core/workflow/plan.ts';
import type { Admit } from '../../core/workflow/step-call.ts';
import { Halt, Waiting } from '../halt.ts';
import type { Job, Task } from './task.ts';
import { PLAN_KEY, type PlannedStep, type ShownPlan, type StepFinding } from './types.ts';

/** Apart from every agent's own runs, where resuming one would escape the task's grant. */
const WORKFLOWS_OF_TASKS = 'workflows of tasks';
/** How much of a round's results a model is shown. */
const ROUND_CHARS = 32_000;

export function signatureOf({ tool, arguments: args }: PlannedStep): string {
  return `${tool} ${canonical(Json.raw(args))}`;
}

export async function execute(task: Task, job: Job, plan: ShownPlan): Promise<StepFinding[]> {
  const { key, steps } = plan;
  if (steps.some(({ writes }) => writes)) {
    await task.memory.remember(`approval ${key}`, async () => {
      if (task.isApproved(key)) return true;
      task.questions.plans.push(plan);
      throw new Waiting('A plan that writes needs approval.');
    });
  }
  task.report(`Running plan ${key}`, { [PLAN_KEY]: plan });
  const report = await runWorkflow(task, job, plan);
  if (task.caller.cancellation.cancelled) throw new Halt('The task was cancelled.');

  const outcomes = report.get('steps') as Json;
  const findings = steps.map((step): StepFinding => {
    const outcome = outcomes.get(step.id) as Json;
    const result = outcome.get('result')?.text;
    return { ...step, status: outcome.value.status as string, result: clip(result, ROUND_CHARS / steps.length) };
  });
  // A model must not guess whether a write happened.
  const unknown = findings.filter(({ status }) => status === 'unknown').map(({ id }) => `${key}/${id}`);
  task.questions.unknown.push(...unknown);
  if (unknown.length > 0) throw new Waiting('A write may or may not have happened.');
  return findings;
}

async function runWorkflow(task: Task, job: Job, { key, steps }: ShownPlan): Promise<Json> {
  const { workflows, caller, charter, decisions } = task;
  const approvedWrites = new Set(steps.filter(({ writes }) => writes).map(({ id }) => id));
  const admit: Admit = ({ entry }, { id }) => {
    if (job.covers(entry) && (!entry.traits.writes || approvedWrites.has(id))) return;
    throw new Refusal('denied', `${entry.alias} has changed since it was planned. It did not run.`);
  };
  const written = steps.map(({ id, tool, arguments: args, after }) => {
    return Json.object({ id, tool, arguments: Json.raw(args), after });
  });
  const plan = readPlan(Json.object({ steps: Json.array(written) }));
  // With the plan in the id, a journal that lost a decision cannot take another plan's results for this one's.
  const digest = caller.session.broker.host.sha256(plan.definition.text).slice(0, 16);
  const run = { owner: WORKFLOWS_OF_TASKS, id: `${charter.id} ${key} ${charter.nonce} ${digest}` };
  if ((await workflows.store.read(run)) === undefined) return workflows.runDurably(run, plan, caller, admit);

  const own = (names: readonly string[]): string[] =>
    names.filter((name) => name.startsWith(`${key}/`)).map((name) => name.slice(key.length + 1));
  return workflows.resume(run, { retry: own(decisions.retry), skip: own(decisions.skip) }, caller, admit);
}

function clip(text: string | undefined, chars: number): string | undefined {
  if (text === undefined || text.length <= chars) return text;
  return `${text.slice(0, boundary(text, Math.floor(chars)))}… (cut; it has ${text.length} characters)`;
}
