import type { Totals } from '../../core/workflow/activity.ts';

/** Apart from the rest, so that statistics can read it without loading the scheduler. */
export const workflowTotals: Totals = {
  running: 0,
  runs: 0,
  failedRuns: 0,
  steps: 0,
  stepMs: 0,
  runMs: 0,
  queuedMs: 0,
};
