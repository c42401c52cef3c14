import type { ToolResult } from './tools';

/**
 * One call of a workflow. Anywhere in `arguments`, `{ $from: stepId, path: pointer }` stands for that part of
 * another step's result.
 *
 * @syscap SystemCapability.AI.Ohmcp
 * @since 20
 */
export interface WorkflowStep {
  id: string;
  tool: string;
  arguments?: Object;
  /** Steps that must finish first, besides those that `arguments` draws on. */
  after?: string[];
}

/**
 * Calls that run in the service, each as soon as its inputs are ready.
 *
 * @syscap SystemCapability.AI.Ohmcp
 * @since 20
 */
export interface Workflow {
  /** Makes the run durable: it can be resumed, and sending it again does not run it again. */
  id?: string;
  steps: WorkflowStep[];
  /** The most steps that run at once. */
  concurrency?: number;
  /** Values to return in place of the steps' results, each written like `arguments`. */
  outputs?: Record<string, Object>;
}

/**
 * Names a durable run to go on with.
 *
 * @syscap SystemCapability.AI.Ohmcp
 * @since 20
 */
export interface WorkflowResumption {
  id: string;
  /** Steps that failed, or whose outcome is unknown, to run again. */
  retry?: string[];
  /** Steps to leave out. Those that only come `after` them go ahead. */
  skip?: string[];
}

/**
 * How a step ended. `unknown` is a write that may or may not have happened.
 *
 * @syscap SystemCapability.AI.Ohmcp
 * @since 20
 */
export interface StepOutcome {
  status: 'completed' | 'failed' | 'skipped' | 'unknown';
  result?: ToolResult;
  /** Why it was skipped. */
  reason?: string;
  durationMs?: number;
}

/**
 * How a run ended, with its steps by id.
 *
 * @syscap SystemCapability.AI.Ohmcp
 * @since 20
 */
export interface WorkflowResult {
  id: string;
  status: 'completed' | 'failed';
  steps: Record<string, StepOutcome>;
  outputs?: Record<string, Object>;
  /** Why each missing output could not be filled in. */
  outputErrors?: Record<string, string>;
  /** Why the last states of a durable run were not stored. */
  journalError?: string;
}
