import type { Usage } from '../models/chat.ts';

export const DEFAULT_LIMITS = { rounds: 4, calls: 50, tokens: 200_000 };
export type Limits = typeof DEFAULT_LIMITS;

export const PLAN_KEY = 'ohmcp/plan';

/** What is fixed when a task begins. Resuming cannot change it. */
export interface Charter {
  id: string;
  task: string;
  /** Whose grant its calls are made under. */
  agent: string;
  /** Patterns that narrow that grant. */
  allow: string[];
  model: string;
  limits: Limits;
  createdAt: number;
  /** Begins the ids of its workflows, so that a later task with the same id finds none of them. */
  nonce: string;
}

export interface Spending extends Usage {
  calls: number;
}

export interface PlannedStep {
  id: string;
  /** As it is listed, however the model spelled it. */
  tool: string;
  /** JSON text. */
  arguments: string;
  after: readonly string[];
  writes: boolean;
}

export interface ShownPlan {
  /** `2` is the second round, and `1.3.2` the second round of the third worker of the first. */
  key: string;
  steps: PlannedStep[];
}

export interface Assignment {
  task: string;
  tools: string[];
}

export interface Conclusion {
  done: boolean;
  /** If it is not done, what is missing. */
  answer: string;
}

export type Decision = { steps: PlannedStep[] } | { workers: Assignment[] } | Conclusion;

export interface StepFinding extends PlannedStep {
  status: string;
  result?: string;
}

/** What came of one round. All of it is shown to the model, as data. */
export interface Round {
  steps?: StepFinding[];
  workers?: (Assignment & Conclusion)[];
  missing?: string;
}

export interface TaskResult {
  id: string;
  status: 'completed' | 'failed' | 'waiting';
  /** The answer, or why there is none. */
  answer: string;
  /** Plans that write, and need approval. */
  plans: ShownPlan[];
  /** Writes that may or may not have happened, as `plan/step`. */
  unknown: string[];
  usage: Spending;
}
