import type { ToolResult } from './connect.ts';

export interface WorkflowStep {
  id: string;
  tool: string;
  /** Anywhere in these, `{ $from: stepId, path: pointer }` stands for that part of another step's result. */
  arguments?: object;
  /** Steps that must complete first, besides those that `arguments` draws on. */
  after?: string[];
}

export interface Workflow {
  /** Makes the run durable: it can be resumed, and sending it again does not run it again. */
  id?: string;
  steps: WorkflowStep[];
  /** The most steps that run at once. */
  concurrency?: number;
  /** What to return in place of every step's result. Each value is filled in like `arguments`. */
  outputs?: Record<string, unknown>;
}

export interface Resumption {
  id: string;
  /** Steps that failed, or whose outcome is unknown, to run again. */
  retry?: string[];
  /** Steps to leave out. Those that only come `after` them go ahead. */
  skip?: string[];
}

export interface StepOutcome {
  /** `unknown` is a write that may or may not have happened. */
  status: 'completed' | 'failed' | 'skipped' | 'unknown';
  result?: ToolResult;
  /** Why it was skipped. */
  reason?: string;
  /** Milliseconds since the Unix epoch. */
  startedAt?: number;
  durationMs?: number;
}

export interface WorkflowResult {
  id: string;
  status: 'completed' | 'failed';
  steps: Record<string, StepOutcome>;
  outputs?: Record<string, unknown>;
  /** Why each missing output could not be filled in. */
  outputErrors?: Record<string, string>;
  /** Of a durable run's state. */
  version?: number;
  /** Absent if the run was only reported. */
  durationMs?: number;
  /** Why the last states of a durable run were not stored. */
  journalError?: string;
}
