import type { Requester } from '../caller.ts';
import type { Host } from '../host.ts';
import { RpcError } from '../protocol/errors.ts';
import type { Json } from '../protocol/json.ts';
import { MODERN } from '../protocol/revisions.ts';
import type { ClientCapabilities } from '../protocol/types.ts';
import {
  type Provider,
  type ProviderContext,
  type ProviderInfo,
  type ProviderRequest,
  TransportError,
} from '../providers/provider.ts';
import type { Dialer } from './channel.ts';
import { Connection } from './connection.ts';
import { discover, initialize, isWrongEndpoint, probe } from './handshake.ts';
import { LegacyDialect } from './legacy-dialect.ts';
import { ModernDialect } from './modern-dialect.ts';

/** The provider for any server at the end of a wire, in whichever era it speaks. */
export class McpClient implements Provider {
  private connection: Connection | undefined = undefined;
  private dialect: LegacyDialect | ModernDialect | undefined = undefined;
  private stopped = false;

  constructor(
    private readonly host: Host,
    /** Transports to try, in order. */
    private readonly dialers: readonly Dialer[],
    /** What a legacy server is told that its client can do. A modern one learns it from each request. */
    private readonly declared: ClientCapabilities,
    private readonly context: ProviderContext,
  ) {}

  async start(): Promise<ProviderInfo> {
    const info = await this.openAny(this.dialers);
    const connection = this.connection as Connection;
    if (connection.closedBy) throw connection.closedBy;
    connection.onClosed = (cause) => this.context.ended(cause);
    if (info.revision === MODERN) {
      this.dialect = new ModernDialect(this.host, connection, info.capabilities, this.context);
      await this.dialect.changes.open();
    } else {
      this.dialect = new LegacyDialect(connection, info.capabilities);
    }
    return info;
  }

  request(request: ProviderRequest<Requester>): Promise<Json> {
    return this.dialect?.request(request) ?? Promise.reject(new TransportError('unsent', 'it has not started'));
  }

  async stop(): Promise<void> {
    this.stopped = true;
    await this.connection?.close();
  }

  private async openAny([dialer, ...fallbacks]: readonly Dialer[]): Promise<ProviderInfo> {
    try {
      return await this.open(dialer as Dialer);
    } catch (error) {
      if (fallbacks.length === 0 || !(isWrongEndpoint(error) || error instanceof RpcError)) throw error;
      // If the fallback fails too, the first failure is the one that explains more.
      return this.openAny(fallbacks).catch(() => Promise.reject(error));
    }
  }

  private async open(dialer: Dialer): Promise<ProviderInfo> {
    const { knownRevision } = this.context;
    const connection = this.dial(dialer);
    if (dialer.legacyOnly) return initialize(connection, this.declared);
    if (knownRevision && knownRevision !== MODERN) return this.initializeOrUpgrade(connection);
    try {
      return await probe(this.host, connection, this.declared);
    } catch (error) {
      // Some legacy children exit on a method that they do not know.
      if (connection.closedBy?.failure !== 'lost') throw error;
      return initialize(this.dial(dialer), this.declared);
    }
  }

  /** A server that was legacy last time may have been upgraded since. */
  private async initializeOrUpgrade(connection: Connection): Promise<ProviderInfo> {
    try {
      return await initialize(connection, this.declared);
    } catch (error) {
      const refused = error instanceof RpcError || isWrongEndpoint(error);
      return (refused && (await discover(connection, this.declared))) || Promise.reject(error);
    }
  }

  private dial(dialer: Dialer): Connection {
    if (this.stopped) throw new TransportError('unsent', 'it was stopped');
    void this.connection?.close();
    this.connection = new Connection(this.host, dialer, this.context);
    return this.connection;
  }
}
