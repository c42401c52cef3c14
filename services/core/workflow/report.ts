/** A run as its caller is told of it. Results go in as the text that they arrived as. */
import { messageOf } from '../protocol/errors.ts';
import { Json, type JsonObject } from '../protocol/json.ts';
import { WORKFLOW_LIMITS } from './limits.ts';
import type { Step } from './plan.ts';
import type { Run } from './run.ts';

export function statusOf(run: Run, isLive: boolean): 'running' | 'completed' | 'failed' {
  return isLive ? 'running' : run.isComplete ? 'completed' : 'failed';
}

export function report(run: Run, extras: JsonObject, isLive = false): Json {
  const { outputs, outputErrors, shown } = outputsOf(run);
  const steps = Array.from(run.plan.steps.values(), (step): Member => {
    const state = run.states.get(step.id);
    if (!state) return [step.id, JSON.stringify(isLive ? { status: 'pending' } : skipped(run, step))];
    const { status, result, startedAt, durationMs } = state;
    const head = JSON.stringify({ status, startedAt, durationMs });
    const isWanted = status !== 'completed' || !outputs || shown.has(step.id);
    return [step.id, result && isWanted ? `${head.slice(0, -1)},"result":${result.text}}` : head];
  });
  const members = { id: run.id, status: statusOf(run, isLive), ...extras, outputErrors };
  const parts = `${outputs ? `,"outputs":${objectText(outputs)}` : ''},"steps":${objectText(steps)}`;
  return Json.raw(`${JSON.stringify(members).slice(0, -1)}${parts}}`);
}

type Member = [key: string, text: string];

function objectText(members: Member[]): string {
  return `{${members.map(([key, text]) => `${JSON.stringify(key)}:${text}`).join(',')}}`;
}

function skipped(run: Run, step: Step): JsonObject {
  const blocker = step.needs.find((id) => !run.isCleared(id)) ?? step.arguments.sources.find((id) => !run.resultOf(id));
  let reason = 'The run stopped before it.';
  if (blocker !== undefined) reason = `It needs step "${blocker}", which did not complete.`;
  else if (run.resultChars > WORKFLOW_LIMITS.resultChars) {
    reason = `The run already holds over ${WORKFLOW_LIMITS.resultChars} characters of results.`;
  }
  return { status: 'skipped', reason };
}

/** An output that cannot be had shows the results that it draws on instead, so that a wrong path loses nothing. */
function outputsOf(run: Run): { outputs?: Member[]; outputErrors?: JsonObject; shown: Set<string> } {
  const shown = new Set<string>();
  if (!run.plan.outputs) return { shown };
  const outputs: Member[] = [];
  const errors: Member[] = [];
  let room: number = WORKFLOW_LIMITS.resultChars;
  for (const [name, template] of run.plan.outputs) {
    try {
      if (room < 0) throw new Error('the outputs before it are too large');
      const { text } = template.fill(run.resultOf);
      outputs.push([name, text]);
      room -= text.length;
    } catch (error) {
      errors.push([name, messageOf(error)]);
      for (const id of template.sources) shown.add(id);
    }
  }
  return { outputs, outputErrors: errors.length > 0 ? Object.fromEntries(errors) : undefined, shown };
}
