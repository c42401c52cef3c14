/** Decides the next round of a job: a workflow, a split among workers, or that there is nothing to call. */
import { invalidParams } from '../../core/protocol/errors.ts';
import { Json } from '../../core/protocol/json.ts';
import { grantsFor } from '../../core/workflow/grants.ts';
import { readPlan } from '../../core/workflow/plan.ts';
import { REFERENCE_HELP, STEPS_SCHEMA } from '../../core/workflow/tool.ts';
import { converse, type Move } from './conversation.ts';
import { signatureOf } from './executor.ts';
import type { Job, Task } from './task.ts';
import { findTools } from './tools.ts';
import type { Assignment, Decision, PlannedStep, Round } from './types.ts';
import { CONCLUDE, DATA_RULE } from './validator.ts';

const WORKERS = 4;

const INSTRUCTIONS = `You plan tool calls for the user's "task". You do not call the tools yourself.
"tools" lists some that may fit; search_tools finds more. Use only tools that you have been shown.
Put every call that you can foresee into one submit_plan. If a call depends on judging a result, leave it for the next round.
"rounds" holds what has been done so far. Never repeat a write that has completed.
Use conclude only if no call is needed, or if the task cannot be done.
${DATA_RULE}`;

export async function plan(task: Task, job: Job, rounds: readonly Round[]): Promise<Decision> {
  const moves: Move<Decision>[] = [
    {
      name: 'search_tools',
      description: 'Finds tools by what they do.',
      parameters: { type: 'object', properties: { query: { type: 'string' } }, required: ['query'] },
      make: async ({ value }) => JSON.stringify(await findTools(task, job, value.query as string)),
    },
    {
      name: 'submit_plan',
      description: `Runs tool calls, in parallel unless one needs another. ${REFERENCE_HELP}`,
      parameters: { type: 'object', properties: { steps: STEPS_SCHEMA }, required: ['steps'] },
      make: async (args) => ({ steps: await checkSteps(task, job, args) }),
    },
    CONCLUDE,
    ...(job.worker ? [] : [delegation(task, job)]),
  ];
  const tools = await findTools(task, job, job.task);
  const now = new Date(task.caller.session.broker.host.now()).toString();
  return converse(task, INSTRUCTIONS, { task: job.task, now, tools, rounds }, moves);
}

async function checkSteps(task: Task, job: Job, args: Json): Promise<PlannedStep[]> {
  const grants = await grantsFor(readPlan(Json.object({ steps: args.get('steps') })), task.caller.session);
  const steps = Array.from(grants, ([{ id, tool, arguments: template, needs }, { entry }]): PlannedStep => {
    if (!job.covers(entry)) throw invalidParams(`Step "${id}": Unknown tool: ${tool}`);
    const step = { id, tool: entry.alias, arguments: template.json.text, after: needs, writes: entry.traits.writes };
    if (task.written.has(signatureOf(step))) throw invalidParams(`Step "${id}" repeats a write that has completed.`);
    return step;
  });
  const left = Math.max(0, task.limits.calls - task.memory.spent.calls);
  if (steps.length > left) throw invalidParams(`The plan makes ${steps.length} calls, and only ${left} are left.`);
  task.memory.spend({ calls: steps.length });
  return steps;
}

function delegation({ caller: { session } }: Task, job: Job): Move<Decision> {
  const listedName = (name: string): string => {
    const entry = session.view.resolve('tools', name)?.entry;
    if (entry && job.covers(entry)) return entry.alias;
    throw invalidParams(`Unknown tool: ${name}`);
  };
  const assignment = {
    type: 'object',
    properties: {
      task: { type: 'string', description: 'All that the worker will know.' },
      tools: { type: 'array', items: { type: 'string' }, minItems: 1, description: 'The only tools that it may use.' },
    },
    required: ['task', 'tools'],
  };
  return {
    name: 'delegate',
    description: 'Splits the task into independent parts, for workers that each plan their own, in parallel.',
    parameters: {
      type: 'object',
      properties: { workers: { type: 'array', items: assignment, minItems: 1, maxItems: WORKERS } },
      required: ['workers'],
    },
    make: ({ value }) => ({
      workers: (value.workers as Assignment[]).map(({ task, tools }) => ({ task, tools: tools.map(listedName) })),
    }),
  };
}
