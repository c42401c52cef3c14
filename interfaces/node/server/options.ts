/** How a server is described, guarded and reached. */
import type { IncomingMessage, ServerResponse } from 'node:http';
import type { AgentSettings, CacheSettings } from '../../../services/core/settings.ts';
import type { Listen } from '../../../services/daemon/config/config.ts';
import type { Awaitable } from './context.ts';

export interface ServerOptions {
  name: string;
  title?: string;
  version?: string;
  /** Tells a model how to use the server. */
  instructions?: string;
}

/** With none of `port`, `mount` and `transport`, the server speaks on stdin and stdout. */
export interface StartOptions extends Listen {
  /** Take HTTP requests through `handle`, from a server of your own. */
  mount?: boolean;
  transport?: Transport;
  /** What HTTP clients must send. If absent it is `OHMCP_TOKEN`, or else a new one at each start. */
  token?: string;
  /** Also serve HTTP clients on this machine that send no token. */
  anonymous?: boolean;
  /** Further callers and their grants, as in the daemon's configuration. */
  agents?: Record<string, AgentSettings>;
  /** The bounds of the cache for tools that are marked `cacheable`, or false for none. */
  cache?: CacheSettings | false;
  maxRequestBytes?: number;
  /** @internal The client on stdin is a daemon, which says in each request who is calling. */
  relayed?: boolean;
}

export interface Running {
  /** The MCP endpoint, if a port was opened. */
  readonly url: string | undefined;
  readonly token: string;
  /** Serves one request as Streamable HTTP, whatever its path. Its body must not have been read. */
  handle(request: IncomingMessage, response: ServerResponse): void;
  /** Resolves after `stop()`, or once the client on stdin has left. */
  readonly stopped: Promise<void>;
}

/** Moves whole messages and says who is there. Everything else is done above it. */
export interface Transport {
  /** Calls `accept` for each client. `accept` throws if the client is refused. */
  start(accept: (peer: Peer) => Connection): Awaitable<void>;
  stop(): Awaitable<void>;
}

/** The transport's side of one client. */
export interface Peer {
  /** One of `agents`. If absent it is `local`, which may use everything. */
  agent?: string;
  send(message: string): void;
  close(): void;
}

/** The server's side of one client. */
export interface Connection {
  receive(message: string): void;
  close(): void;
}
