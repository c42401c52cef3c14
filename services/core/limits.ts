const SECOND = 1000;
const MINUTE = 60 * SECOND;
const MIB = 1024 * 1024;

/** Every bound on what a caller or a server can make the broker hold. docs/limits.md lists them for users. */
export const LIMITS = {
  /** Default of `security.maxRequestBytes`. */
  requestBytes: 16 * MIB,
  /** The body of an HTTP request that needs no token. */
  publicRequestBytes: MIB,
  /** One message from a server. Results carry images and files, so they get more room than requests. */
  resultBytes: 128 * MIB,
  /** Validation and canonical forms recurse, and so do most servers' parsers. */
  nesting: 500,
  batchMessages: 1000,
  /** Output that a reader has not taken yet. Past it the reader is cut off, so that it slows only itself. */
  unreadBytes: 32 * MIB,

  sessionsPerAgent: 10_000,
  sessionsPerApp: 64,
  /** Clients of Streamable HTTP often leave without saying so. */
  sessionIdleMs: 24 * 60 * MINUTE,
  /** Default of an agent's `maxInFlight`. */
  callsInFlight: 1024,
  ownerCallsInFlight: 16_384,
  /** Requests of any kind that one session has open, listen streams and delayed refusals included. */
  openRequests: 20_000,
  subscriptionsPerListener: 10_000,
  approvalsPerAgent: 64,
  /** Default of `security.approvalTimeoutMs`. */
  approvalMs: 2 * MINUTE,
  /** How long a person may take over a server's question. */
  inputMs: 10 * MINUTE,
  inputRounds: 16,

  instancesPerServer: 512,
  /** Per kind. It also ends a server whose cursors never do. */
  listedItems: 100_000,
  listPages: 10_000,
  offeredTools: 1000,
  /** A larger schema is left to its server to enforce. */
  schemaChars: 256 * 1024,
  linkedResourcesPerAgent: 10_000,

  /** How long calls in flight may go on after a stop has been asked for. */
  drainMs: 10 * SECOND,
  /** How long a list waits for servers that are not yet known; later ones are announced. */
  listWaitMs: 4 * SECOND,
  /** Default of `startTimeoutMs`: `npx` and `uvx` may download the server first. */
  startMs: 60 * SECOND,
  /** Default of `timeoutMs`, which progress renews. */
  silenceMs: 5 * MINUTE,
  /** A call ends after this many times `timeoutMs`, whatever progress it reports. */
  deadlineFactor: 12,
  /** Default of `idleMs` for an instance that was only listed, only read from, and written to. */
  idleUnusedMs: 10 * SECOND,
  idleReadMs: 5 * MINUTE,
  idleWrittenMs: 24 * 60 * MINUTE,
} as const;
