/** The doors that need no token, because the operating system says who is there. No frame changes that. */
import { once } from 'node:events';
import { rmSync, statSync } from 'node:fs';
import { createServer, type ListenOptions, type Server } from 'node:net';
import { dirname } from 'node:path';
import type { Broker } from '../../core/broker.ts';
import type { Agent } from '../../core/guard/agent.ts';
import { CODES, invalidParams, RpcError } from '../../core/protocol/errors.ts';
import type { Frame } from '../../core/protocol/message.ts';
import { getOrCreate } from '../../core/support/collections.ts';
import type { Home } from '../home.ts';
import { makePrivateFolder } from '../io/files.ts';
import { trackOutput } from './backlog.ts';
import { type LinesDoor, serveLines } from './lines-door.ts';

export class Sockets {
  private readonly servers = new Set<Server>();
  private readonly agentSockets = new Map<Agent, Promise<string>>();

  constructor(
    private readonly broker: Broker,
    private readonly home: Home,
    private readonly maxBytes: () => number,
    /** Connections wait for this, since the socket is claimed before there is anything to serve. */
    private readonly ready: Promise<unknown>,
  ) {}

  async listenForOwner(): Promise<void> {
    await this.listenAt(this.home.socket, this.broker.agents.owner);
  }

  /** A socket that the owner can hand to a client: whoever opens it is that agent, and nothing more. */
  socketOf(name: string): Promise<string> {
    const agent = this.broker.agents.named(name);
    if (!agent || agent.isOwner) throw invalidParams(`There is no agent "${name}"`);
    return getOrCreate(this.agentSockets, agent, async () => {
      const path = this.home.socketNamed(`a${this.broker.host.sha256(name).slice(0, 12)}`);
      const server = await this.listenAt(path, agent);
      const leave = this.broker.agents.revoked.on((revoked) => {
        if (revoked !== agent) return;
        leave();
        this.agentSockets.delete(agent);
        this.servers.delete(server.close());
      });
      return path;
    });
  }

  /** Listens on the socket that init made, where the SystemAbility vouches for each app in the first frame. */
  async listenForApps(descriptor: number): Promise<void> {
    await this.listen({ fd: descriptor } as ListenOptions, (first) => this.identifyApp(first));
  }

  close(): void {
    for (const server of this.servers) server.close();
  }

  private identifyApp(first: Frame): Agent {
    const isIdentity = first.kind === 'notification' && first.method === 'ohmcp/identity';
    const { bundle, userId, appIndex = 0 } = isIdentity ? first.params.value : ({} as Record<string, unknown>);
    if (typeof bundle === 'string' && bundle && Number.isInteger(userId) && Number.isInteger(appIndex)) {
      return this.broker.agents.ofApp({ bundle, userId: userId as number, appIndex: appIndex as number });
    }
    this.broker.turnedAway.emit({ agent: undefined, target: 'ohmcp/identity', reason: 'unauthenticated' });
    throw new RpcError(CODES.unauthenticated, 'The first frame must be ohmcp/identity {bundle, userId, appIndex}');
  }

  private async listenAt(path: string, agent: Agent): Promise<Server> {
    if (process.platform === 'win32') return this.listen({ path }, agent);
    const folder = dirname(path);
    makePrivateFolder(folder);
    if (folder !== this.home.folder && statSync(folder).uid !== process.getuid?.()) {
      throw new Error(`${folder} belongs to another user`);
    }
    rmSync(path, { force: true });
    // The socket is born closed to others. Binding is synchronous, so nothing else sees this mask.
    const mask = process.umask(0o177);
    const listening = this.listen({ path }, agent);
    process.umask(mask);
    return listening;
  }

  private async listen(address: ListenOptions, caller: LinesDoor['caller']): Promise<Server> {
    const server = createServer({ allowHalfOpen: true }, async (socket) => {
      socket.on('error', () => socket.destroy());
      trackOutput(socket);
      await this.ready;
      if (socket.destroyed) return;
      await serveLines(this.broker, { input: socket, output: socket, maxBytes: this.maxBytes(), caller });
    });
    this.servers.add(server);
    await once(server.listen({ ...address, backlog: 4096 }), 'listening');
    return server.on('error', (err) => this.broker.host.log.warn('A connection was lost', { err }));
  }
}
