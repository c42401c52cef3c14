/** The JSON Schema of the configuration. The build publishes it as `config.schema.json`. */

type Schema = Record<string, unknown>;

const text = (description: string): Schema => ({ type: 'string', description });
const flag = (description: string): Schema => ({ type: 'boolean', description });
const count = (description: string, minimum = 0): Schema => ({ type: 'integer', minimum, description });
const choice = (description: string, values: string[]): Schema => ({ enum: values, description });
const list = (description: string, items: Schema = { type: 'string' }): Schema => ({
  type: 'array',
  items,
  description,
});
const table = (description: string, values: Schema): Schema => ({
  type: 'object',
  additionalProperties: values,
  description,
});
const record = (description: string, properties: Record<string, Schema>, required?: string[]): Schema => ({
  type: 'object',
  description,
  properties,
  required,
  additionalProperties: false,
});

const word = { type: ['string', 'number', 'boolean'] };
const port = (description: string): Schema => ({ ...count(description), maximum: 65535 });

const program = {
  command: text('The program to run. No shell is involved.'),
  args: list('Its arguments.', word),
  env: table('Its environment, beyond the few variables that every program needs.', word),
  startTimeoutMs: count('How long it may take to start.', 1),
  idleMs: count('Stop it after this long without a call.'),
};

const server = record('One MCP server: a "command", a "url" or a "directory".', {
  ...program,
  envFile: text('A file of NAME=value lines to add to its environment.'),
  cwd: text('Its working folder.'),
  url: text('The address of a remote server.'),
  type: choice('The transport. Detected if absent.', ['stdio', 'http', 'sse', 'ws', 'inMemory']),
  headers: table('Sent with each HTTP request.', word),
  oauth: record('For a server that needs `ohmcp login` and does not register clients itself.', {
    clientId: text('A client id registered in advance.'),
    clientSecret: text('Its secret.'),
    clientMetadataUrl: text('The address of a client ID metadata document.'),
    scopes: list('Scopes to ask for.'),
    callbackPort: port('The loopback port of the registered redirect address.'),
  }),
  directory: text('A server directory to host.'),
  handlers: text("The module with that directory's handlers."),
  scope: choice('Who shares one instance.', ['agent', 'shared', 'session']),
  capabilities: list('What a legacy server is told that it may ask of clients.', {
    enum: ['sampling', 'elicitation', 'roots'],
  }),
  prefix: text('Replaces the server part of listed names. "" removes it.'),
  timeoutMs: count('How long a call may go without an answer or progress.', 1),
  pinTools: flag('Hold a new or changed tool until the owner accepts it.'),
  disabled: flag('Switch the server off.'),
  includeTools: list('Serve only these tools.'),
  disabledTools: list('Never serve these tools.'),
  tools: table(
    'Overrides by tool name or pattern. They hold for every caller.',
    record('Overrides for the tools that match.', {
      disabled: flag('Never serve it.'),
      readOnly: flag('It changes nothing.'),
      idempotent: flag('Sending it twice does no harm.'),
      cacheTtlMs: count('Cache its results for this long. 0 is never.'),
    }),
  ),
});

export const AGENT_SCHEMA = record('One agent and its grant.', {
  token: { ...text('Its bearer token.'), minLength: 1 },
  tokenHash: { ...text('The SHA-256 of its token, in hexadecimal.'), pattern: '^(sha256[:=])?[0-9a-fA-F]{64}$|\\$\\{' },
  signingKey: { ...text('It must sign its HTTP requests with this key.'), minLength: 1 },
  bundle: text('The bundle name of an app on a device.'),
  userId: count('Only for this device user.'),
  appIndex: count('Only for this instance of the app.'),
  allow: list('Patterns of what it may use.'),
  deny: list('Patterns of what it may never use.'),
  ask: list('Patterns of what it may use once a person has approved the call.'),
  rules: list(
    'Conditions on arguments.',
    record(
      'One condition.',
      { tool: text('A pattern.'), arguments: { type: 'object', description: 'A JSON Schema that they must satisfy.' } },
      ['tool', 'arguments'],
    ),
  ),
  permissions: list('Held against the "requiredPermission" of tools.'),
  provide: flag('It may offer tools.'),
  approve: flag("It may decide other agents' held calls."),
  workflows: flag('It is listed run_workflow.'),
  rateLimit: record(
    'A token bucket for its calls.',
    { perMinute: { type: 'number', exclusiveMinimum: 0 }, burst: count('Calls it may make at once.', 1) },
    ['perMinute'],
  ),
  maxInFlight: count('Calls it may have running at once.', 1),
  discovery: choice('Whether it is listed every tool, or tools to search with.', ['full', 'search']),
  compact: flag('It is listed short tool definitions.'),
  maxResultChars: count('A longer result becomes a preview and a handle.', 1),
});

const listen = record('Where HTTP is served. false opens no port.', {
  host: text('The address to listen on.'),
  port: port('The port. 0 picks a free one.'),
  allowedHosts: list('Further host names that requests may be addressed to.'),
  allowedOrigins: list('Further origins that may send requests.'),
  tls: record('Serve HTTPS.', { cert: text('A PEM certificate file.'), key: text('Its key file.') }, ['cert', 'key']),
  behindTlsProxy: flag('A proxy in front provides TLS.'),
  publicUrl: text('The address that clients use, if a proxy changes it.'),
  peerUrl: text('The address at which the other daemons of a store reach this one.'),
});

const security = record('Rules for all callers.', {
  require_signature: flag('Every HTTP request must be signed.'),
  maxRequestBytes: count('The largest request.', 1),
  approvalTimeoutMs: count('How long a held call waits for a decision.', 1),
  auditArguments: flag('Write argument values to the audit log.'),
  jwt: record(
    'Accept bearer JWTs from an identity provider.',
    {
      issuer: text('Their "iss".'),
      audience: text('Their "aud".'),
      jwksUrl: text("The provider's keys. Discovered from the issuer if absent."),
      agentClaim: text('The claim that names the agent. "sub" if absent.'),
      agents: table('Agent names by the value of that claim.', { type: 'string' }),
    },
    ['issuer', 'audience'],
  ),
});

const builtins = record('Built-in tools. Each is off unless it is here.', {
  filesystem: record('File tools.', { roots: list('The folders they reach.'), write: flag('They may write.') }, [
    'roots',
  ]),
  terminal: record(
    'Command tools.',
    { allow: list('Commands that may run, by their first words.'), cwd: text('Where they run.'), env: program.env },
    ['allow'],
  ),
  database: record(
    'SQLite tools.',
    {
      path: text('The database file.'),
      write: flag('They may change it.'),
      maxRows: count('The most rows that a query returns.', 1),
      timeoutMs: count('How long a statement may run.', 1),
    },
    ['path'],
  ),
  knowledge: record('Search in text files.', { roots: list('The folders to index.') }, ['roots']),
});

const model = record('An OpenAI-compatible endpoint.', {
  ...program,
  preset: choice("A provider's defaults.", ['deepseek', 'openai', 'ollama', 'vllm']),
  baseUrl: text('The address that ends in /v1 or the like.'),
  model: text("The model's name."),
  apiKey: text('Its key.'),
  fallback: text('The entry to try if this one fails.'),
  timeoutMs: count('How long a request may take.', 1),
});

export const CONFIG_SCHEMA: Schema = {
  $schema: 'http://json-schema.org/draft-07/schema#',
  title: 'ohmcp configuration',
  ...record('JSON, JSON with comments, or YAML.', {
    $schema: text('Where an editor finds this schema.'),
    version: { const: 1, description: 'The version of this format.' },
    listen: { ...listen, type: ['object', 'boolean'], not: { const: true } },
    mcpServers: table('The servers, by name.', server),
    agents: table('The agents, by name.', AGENT_SCHEMA),
    security,
    cache: record('Bounds of the result cache.', { maxEntries: count('In results.'), maxBytes: count('In bytes.') }),
    builtins,
    store: text('A redis:// or rediss:// address, through which several daemons act as one.'),
    models: table('Models by name. "default" plans tasks, and "embeddings" improves search.', model),
    telemetry: record('Exports.', {
      traces: record(
        'OpenTelemetry traces.',
        {
          endpoint: text('An OTLP/HTTP address.'),
          headers: table('Sent with each export.', word),
          sampleRatio: { type: 'number', minimum: 0, maximum: 1, description: 'The share of calls that are traced.' },
        },
        ['endpoint'],
      ),
    }),
  }),
};
