/** What the planner, the executor and the validator of one task share, for one sitting of it. */
import type { Caller } from '../../core/caller.ts';
import type { Entry } from '../../core/catalogue/entry.ts';
import type { JsonObject } from '../../core/protocol/json.ts';
import type { Decisions } from '../../core/workflow/params.ts';
import type { Workflows } from '../../core/workflow/workflows.ts';
import type { FunctionDefinition, Message, Reply } from '../models/chat.ts';
import type { Memory } from './memory.ts';
import type { Charter, Limits, TaskResult } from './types.ts';

export interface Task {
  readonly charter: Charter;
  readonly limits: Limits;
  readonly memory: Memory;
  readonly workflows: Workflows;
  /** The agent that the task acts as. */
  readonly caller: Caller;
  /** About steps, as `plan/step`. */
  readonly decisions: Decisions;
  /** Filled in by whoever throws `Waiting`. */
  readonly questions: Pick<TaskResult, 'plans' | 'unknown'>;
  /** The writes that have completed, so that no later plan repeats one. */
  readonly written: Set<string>;
  isApproved(plan: string): boolean;
  ask(messages: readonly Message[], functions: readonly FunctionDefinition[]): Promise<Reply>;
  report(message: string, meta?: JsonObject): void;
}

/** A piece of work and the tools for it. Nothing that a model or a tool says can add to them. */
export interface Job {
  readonly task: string;
  /** Its place under the supervisor, if it is a worker's. A worker cannot delegate. */
  readonly worker?: { round: string; number: number };
  covers(entry: Entry): boolean;
}
