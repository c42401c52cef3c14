/** Plan, execute, validate, and again until the job is done. A worker does the same with fewer tools. */
import { execute, signatureOf } from './executor.ts';
import { plan } from './planner.ts';
import type { Job, Task } from './task.ts';
import type { Assignment, Conclusion, PlannedStep, Round } from './types.ts';
import { validate } from './validator.ts';

export async function solve(task: Task, job: Job): Promise<Conclusion> {
  const { memory, limits } = task;
  const prefix = job.worker ? `${job.worker.round}.${job.worker.number}.` : '';
  const rounds: Round[] = [];
  // Resuming under another limit neither drops a round that has begun nor wakes a worker that has been judged.
  const mayPlay = (number: number): boolean =>
    memory.has(`decision ${prefix}${number}`) ||
    (number <= limits.rounds && !memory.has(`verdict ${job.worker?.round}`));
  for (let number = 1; mayPlay(number); number++) {
    const key = `${prefix}${number}`;
    const decision = await memory.remember(`decision ${key}`, () => {
      task.report(`Planning round ${key}`);
      return plan(task, job, rounds);
    });
    if ('done' in decision) return decision;

    const round = await ('steps' in decision
      ? work(task, job, key, decision.steps)
      : supervise(task, job, key, decision.workers));
    rounds.push(round);
    const verdict = await memory.remember(`verdict ${key}`, () => {
      task.report(`Checking round ${key}`);
      return validate(task, job, rounds);
    });
    if (verdict.done) return verdict;
    round.missing = verdict.answer;
  }
  return { done: false, answer: `The limit of ${limits.rounds} rounds was reached. ${rounds.at(-1)?.missing}` };
}

async function work(task: Task, job: Job, key: string, planned: PlannedStep[]): Promise<Round> {
  const steps = await task.memory.remember(`findings ${key}`, () => execute(task, job, { key, steps: planned }));
  for (const step of steps) if (step.writes && step.status === 'completed') task.written.add(signatureOf(step));
  return { steps };
}

async function supervise(task: Task, job: Job, key: string, assignments: Assignment[]): Promise<Round> {
  // Every worker gets as far as it can, even if another has to wait for a person.
  const outcomes = await Promise.allSettled(
    assignments.map(async (assignment, index) => {
      const worker = { round: key, number: index + 1 };
      const covers: Job['covers'] = (entry) => job.covers(entry) && assignment.tools.includes(entry.alias);
      const conclusion = await solve(task, { task: assignment.task, covers, worker });
      return { ...assignment, ...conclusion };
    }),
  );
  const workers = outcomes.map((outcome) => {
    if (outcome.status === 'rejected') throw outcome.reason;
    return outcome.value;
  });
  return { workers };
}
