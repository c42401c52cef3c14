// An MCP session as the load generator needs it: requests out, replies matched by id and stamped on arrival.
export const MODERN = '2026-07-28';
export const LEGACY = '2025-11-25';

const CLIENT = '{"name":"bench","version":"1.0.0"}';
const ENVELOPE = `"_meta":${JSON.stringify({
  'io.modelcontextprotocol/protocolVersion': MODERN,
  'io.modelcontextprotocol/clientCapabilities': {},
})}`;

export interface Result {
  content?: { text?: string; data?: string }[];
  structuredContent?: { rows?: unknown[] };
  tools?: { name: string; inputSchema?: object }[];
  protocolVersion?: string;
  isError?: boolean;
  _meta?: Record<string, unknown>;
}

export interface Reply {
  result?: Result;
  /** When the last byte came, so that parsing and checking are not charged to the gateway. */
  arrivedAt: number;
}

export interface Transport {
  /** A transport that returns a promise is busy until it settles. */
  send(text: string, method: string, tool?: string): Promise<void> | undefined;
  negotiated?(version: string): void;
  /** Tells the gateway that the session is over, where closing the connection does not. */
  farewell?(): Promise<unknown>;
  close(): void;
}

export type OnFrame = (frame: Buffer) => void;

// Unique across sessions, since some peers hand ids to a shared server unchanged.
let lastId = 0;

export class Session {
  readonly #waiting = new Map<number, (reply: Reply) => void>();
  readonly #transport: Transport;
  readonly #modern: boolean;

  constructor(open: (onFrame: OnFrame) => Transport, modern = false) {
    this.#transport = open((frame) => this.#receive(frame));
    this.#modern = modern;
  }

  async initialize(): Promise<this> {
    const members = `"protocolVersion":"${LEGACY}","capabilities":{},"clientInfo":${CLIENT}`;
    const reply = await this.request('initialize', members);
    if (!reply.result?.protocolVersion) throw new Error(`initialize failed: ${JSON.stringify(reply)}`);
    this.#transport.negotiated?.(reply.result.protocolVersion);
    await this.#transport.send('{"jsonrpc":"2.0","method":"notifications/initialized"}', 'notifications/initialized');
    return this;
  }

  /** `members` is the inside of the `params` object, as text. */
  async request(method: string, members: string, tool?: string): Promise<Reply> {
    const id = ++lastId;
    const params = this.#modern ? `${members}${members && ','}${ENVELOPE}` : members;
    const reply = new Promise<Reply>((resolve) => this.#waiting.set(id, resolve));
    await this.#transport.send(`{"jsonrpc":"2.0","id":${id},"method":"${method}","params":{${params}}}`, method, tool);
    return reply;
  }

  call(tool: string, argumentsText: string): Promise<Reply> {
    return this.request('tools/call', `"name":"${tool}","arguments":${argumentsText}`, tool);
  }

  async farewell(): Promise<void> {
    await this.#transport.farewell?.();
  }

  close(): void {
    this.#transport.close();
  }

  #receive(frame: Buffer): void {
    const arrivedAt = performance.now();
    const message = JSON.parse(frame.toString());
    if (message.method) return;
    const resolve = this.#waiting.get(message.id);
    if (!resolve) throw new Error(`A reply that this session did not ask for: ${frame.toString('utf8', 0, 300)}`);
    this.#waiting.delete(message.id);
    message.arrivedAt = arrivedAt;
    resolve(message);
  }
}
