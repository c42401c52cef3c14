const MIB = 1024 * 1024;

/** Every bound on a workflow. docs/workflows.md lists them for users. */
export const WORKFLOW_LIMITS = {
  steps: 20_000,
  /** Of a run or of a step. */
  idChars: 200,
  /** Default of `concurrency`. An agent's `maxInFlight` lowers it. */
  concurrency: 256,
  /** How deep a `$from` lies in arguments, and how deep its path goes. Each level scans the text again. */
  referenceDepth: 32,
  /** The results that one run holds. Past it no further step starts. */
  resultChars: 128 * MIB,
  /** Since a run last changed. */
  keptMs: 7 * 24 * 60 * 60_000,
  runsPerAgent: 10_000,
  bytesPerAgent: 1024 * MIB,
  listedRuns: 100,
} as const;
