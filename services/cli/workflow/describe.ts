import type { StepOutcome, WorkflowResult } from '../../../interfaces/node/workflows.ts';
import type { Json } from '../../core/protocol/json.ts';
import { textIn } from '../../core/workflow/text.ts';
import type { Colour } from '../terminal/colour.ts';
import { type Cell, table } from '../terminal/table.ts';
import { count, duration, oneLine, visibleJson } from '../terminal/text.ts';

export const STATUS_COLOURS: Record<string, Colour> = { completed: 'green', failed: 'red', unknown: 'yellow' };

export function describeRun(run: Json<WorkflowResult>): string {
  const { id, status, steps, version, durationMs, outputErrors = {}, journalError } = run.value;
  const outcomes = Object.entries(steps);
  const rows = outcomes.map(([step, outcome]) => [step, ...describeStep(outcome)]);
  const unknown = outcomes.filter(([, outcome]) => outcome.status === 'unknown').map(([step]) => step);
  const inSequenceMs = outcomes.reduce((sum, [, outcome]) => sum + (outcome.durationMs ?? 0), 0);
  const took =
    durationMs === undefined ? '' : ` in ${duration(durationMs)}; the calls add up to ${duration(inSequenceMs)}`;
  const notes = [
    `${version ? `${id} (version ${version})` : 'The run'}: ${status}, ${count(rows.length, 'step')}${took}.`,
    ...Object.entries(outputErrors).map(([name, why]) => `There is no output "${name}": ${why}.`),
    journalError && `Its last states were not stored: ${journalError}`,
    version && unknown.length > 0 && `Check whether ${unknown.join(', ')} ran, then resume with --retry or --skip.`,
  ];
  const outputs = run.get('outputs');
  return [
    table(rows, { header: ['STEP', 'STATUS', 'TIME', 'RESULT'], clip: true }),
    outputs && visibleJson(outputs.text),
    notes.flatMap((note) => (note ? oneLine(note) : [])).join('\n'),
  ]
    .filter(Boolean)
    .join('\n\n');
}

function describeStep({ status, durationMs, result, reason }: StepOutcome): Cell[] {
  const time = durationMs === undefined ? '' : duration(durationMs);
  return [{ text: status, colour: STATUS_COLOURS[status] }, time, reason ?? textIn(result)];
}
