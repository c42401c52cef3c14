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
}

/**
 * Names a durable run to go on with.
 *
 * @syscap SystemCapability.AI.Ohmcp
 * @since 20
 */
export interface WorkflowResumption {
  id: string;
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
}

/**
 * How a run ended, with its steps by id.
 *
 * @syscap SystemCapability.AI.Ohmcp
 * @since 20
 */
export interface WorkflowResult {
  id?: string;
  status: 'completed' | 'failed';
  steps: Record<string, StepOutcome>;
}
