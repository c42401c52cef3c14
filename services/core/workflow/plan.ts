/** A workflow that has been read and found sound: every step named once, every edge leading somewhere, no cycle. */
import { messageOf, Refusal } from '../protocol/errors.ts';
import { EMPTY, Json } from '../protocol/json.ts';
import { optional, required } from '../protocol/params.ts';
import { isObject } from '../support/collections.ts';
import { WORKFLOW_LIMITS } from './limits.ts';
import { readCount, readId, readStrings } from './params.ts';
import { Template } from './template.ts';

const STEP_KEYS = ['id', 'tool', 'arguments', 'after'];
const CYCLE_STEPS_SHOWN = 10;

export interface Step {
  readonly id: string;
  readonly tool: string;
  readonly arguments: Template;
  /** The ids in `after`, and those that the arguments draw on. */
  readonly needs: readonly string[];
  readonly dependents: Step[];
}

export interface Plan {
  /** In the order written. */
  readonly steps: ReadonlyMap<string, Step>;
  readonly concurrency: number;
  readonly outputs: ReadonlyMap<string, Template> | undefined;
  /** What it was read from, less the run's id. */
  readonly definition: Json;
}

/** Throws a `Refusal` that names the step at fault. */
export function readPlan(params: Json): Plan {
  const { length } = within('The workflow', () => required(params, 'steps', 'array'));
  if (length === 0 || length > WORKFLOW_LIMITS.steps) {
    throw new Refusal('invalid', `A workflow has from 1 to ${WORKFLOW_LIMITS.steps} steps, not ${length}.`);
  }
  const written = params.get('steps') as Json;
  const steps = new Map<string, Step>();
  written.items().forEach((json, index) => {
    const name = typeof json.value?.id === 'string' ? `"${shown(json.value.id)}"` : index + 1;
    const step = within(`Step ${name}`, () => readStep(json));
    if (steps.has(step.id)) throw new Refusal('invalid', `Two steps have the id "${step.id}".`);
    steps.set(step.id, step);
  });
  for (const step of steps.values()) {
    for (const id of step.needs) {
      const needed = steps.get(id);
      if (!needed) throw unknownStep(`Step "${step.id}"`, id);
      needed.dependents.push(step);
    }
  }
  refuseCycles(steps);

  const concurrency = within('The workflow', () => readCount(params, 'concurrency'));
  const wanted = within('The workflow', () => optional(params, 'outputs', 'object')) && params.get('outputs');
  return {
    steps,
    concurrency: concurrency ?? WORKFLOW_LIMITS.concurrency,
    outputs: wanted && readOutputs(wanted, steps),
    definition: Json.object({ steps: written, concurrency, outputs: wanted }),
  };
}

function readStep(json: Json): Step {
  if (!isObject(json.value)) throw new Error('it must be an object');
  // A misspelt "after" would silently let a step run too early.
  const stray = Object.keys(json.value).find((key) => !STEP_KEYS.includes(key));
  if (stray !== undefined) throw new Error(`"${shown(stray)}" is not one of ${STEP_KEYS.join(', ')}`);
  const template = new Template((optional(json, 'arguments', 'object') && json.get('arguments')) ?? EMPTY);
  const needs = [...new Set(readStrings(json, 'after').concat(template.sources))];
  return { id: readId(json), tool: required(json, 'tool', 'string'), arguments: template, needs, dependents: [] };
}

function readOutputs(wanted: Json, steps: Plan['steps']): Map<string, Template> {
  const outputs = new Map<string, Template>();
  for (const name of Object.keys(wanted.value)) {
    const subject = `The output "${shown(name)}"`;
    const template = within(subject, () => new Template(wanted.get(name) as Json));
    const missing = template.sources.find((id) => !steps.has(id));
    if (missing !== undefined) throw unknownStep(subject, missing);
    outputs.set(name, template);
  }
  return outputs;
}

function refuseCycles(steps: Plan['steps']): void {
  const waiting = new Map<Step, number>();
  const free: Step[] = [];
  for (const step of steps.values()) {
    if (step.needs.length > 0) waiting.set(step, step.needs.length);
    else free.push(step);
  }
  for (const { dependents } of free) {
    for (const dependent of dependents) {
      const left = (waiting.get(dependent) as number) - 1;
      if (left > 0) waiting.set(dependent, left);
      else if (waiting.delete(dependent)) free.push(dependent);
    }
  }
  // Each step that is left waits for another that is left, so following them must come round.
  const trail = new Set<Step>();
  let [step] = waiting.keys();
  while (step && !trail.has(step)) {
    trail.add(step);
    step = step.needs.map((id) => steps.get(id) as Step).find((needed) => waiting.has(needed));
  }
  if (!step) return;
  const cycle = [...trail].slice([...trail].indexOf(step)).map(({ id }) => `"${id}"`);
  if (cycle.length > CYCLE_STEPS_SHOWN) cycle.splice(CYCLE_STEPS_SHOWN, Infinity, '…');
  throw new Refusal('invalid', `The steps form a cycle: ${[...cycle, `"${step.id}"`].join(' needs ')}.`);
}

function within<T>(subject: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw new Refusal('invalid', `${subject}: ${messageOf(error)}.`);
  }
}

function unknownStep(subject: string, id: string): Refusal {
  return new Refusal('invalid', `${subject} needs the unknown step "${shown(id)}".`);
}

function shown(name: string): string {
  return name.slice(0, WORKFLOW_LIMITS.idChars);
}
