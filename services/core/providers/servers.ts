import type { Host, Storage } from '../host.ts';
import { invalidParams } from '../protocol/errors.ts';
import type { Session } from '../session/session.ts';
import { getOrCreate } from '../support/collections.ts';
import { StoredDocument } from '../support/document.ts';
import type { ServerDefinition } from './provider.ts';
import { Server, type ServerListener } from './server.ts';
import { Writes } from './writes.ts';

/** The owner's switch holds until the configuration itself changes sides. */
type Switch = [name: string, enabled: boolean];

export function storedSwitches(storage: Storage): StoredDocument<Switch[]> {
  return new StoredDocument(storage, 'switches');
}

/** Every server: those of the configuration, in its order, and then those that apps offer. */
export class Servers {
  /** The enabled ones. */
  active: readonly Server[] = [];
  definitions: readonly ServerDefinition[] = [];
  private configured = new Map<string, Server>();
  private readonly offered = new Set<Server>();
  /** Replaced or removed, with calls still to finish. */
  private readonly draining = new Set<Server>();
  /** By name, because a write may still be running on the server that another has replaced. */
  private readonly writes = new Map<string, Writes>();
  private readonly document: StoredDocument<Switch[]>;
  private switches: Map<string, boolean>;

  constructor(
    private readonly host: Host,
    private readonly listener: ServerListener,
  ) {
    this.document = storedSwitches(host.storage);
    this.switches = new Map(this.document.load());
  }

  /** Touches only the servers whose entries differ. */
  configure(definitions: readonly ServerDefinition[]): void {
    this.definitions = definitions;
    this.dropIdleSwitches();
    const before = this.configured;
    this.configured = new Map();
    for (const definition of definitions) {
      const { name, settings, fingerprint } = definition;
      if (!(this.switches.get(name) ?? !settings.disabled)) continue;
      const existing = before.get(name);
      const kept = existing?.definition.fingerprint === fingerprint ? existing : undefined;
      if (kept && JSON.stringify(kept.settings) !== JSON.stringify(settings)) kept.configure(settings);
      const writes = getOrCreate(this.writes, name, () => new Writes());
      this.configured.set(name, kept ?? new Server(this.host, definition, this.listener, writes));
    }
    for (const [name, server] of before) {
      if (this.configured.get(name) !== server) this.drain(server);
      if (!definitions.some((definition) => definition.name === name)) server.knowledge.discard();
    }
    this.publish();
  }

  /** Undefined if it is switched off. Throws if there is no such server. */
  named(name: string): Server | undefined {
    const server = this.active.find((candidate) => candidate.name === name);
    if (server || this.definitions.some((definition) => definition.name === name)) return server;
    throw invalidParams(`There is no server "${name}"`);
  }

  setEnabled(name: string, enabled: boolean): void {
    this.named(name);
    this.switches.set(name, enabled);
    this.configure(this.definitions);
    this.document.save([...this.switches]);
  }

  /** Another daemon has changed the stored switches. */
  reloadSwitches(): void {
    this.switches = new Map(this.document.load());
    this.configure(this.definitions);
  }

  offer(definition: ServerDefinition): Server {
    const server = new Server(this.host, definition, this.listener);
    this.offered.add(server);
    this.publish();
    return server;
  }

  withdraw(server: Server): void {
    this.offered.delete(server);
    this.drain(server);
    this.publish();
  }

  /** Stops what an agent or a session held, by its key. */
  release(holder: string): void {
    for (const server of this.active) server.pool.release(holder);
  }

  sessionClosed(session: Session): void {
    this.release(session.key);
    for (const server of this.active) {
      for (const instance of server.pool.all) instance.sessions.delete(session);
    }
  }

  /** Does not wait for calls in flight. */
  async stop(): Promise<void> {
    const servers = [...this.active, ...this.draining];
    const stopped = servers.map((server) => server.retire());
    for (const server of servers) for (const instance of server.pool.all) instance.stop();
    await Promise.all(stopped);
  }

  private dropIdleSwitches(): void {
    const overriding = this.definitions.filter(({ name, settings }) => this.switches.get(name) === !!settings.disabled);
    if (overriding.length === this.switches.size) return;
    this.switches = new Map(overriding.map(({ name, settings }) => [name, !!settings.disabled]));
    this.document.save([...this.switches]);
  }

  private drain(server: Server): void {
    this.draining.add(server);
    void server.retire().then(() => this.draining.delete(server));
  }

  private publish(): void {
    this.active = [...this.configured.values(), ...this.offered];
    this.listener.changed();
  }
}
