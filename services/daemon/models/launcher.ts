/** Runs the programs of models while they are needed. Each is a `Server` that is in no catalogue. */
import { memoryStorage } from '../../core/host.ts';
import { messageOf } from '../../core/protocol/errors.ts';
import type { Instance } from '../../core/providers/instance.ts';
import type { ServerDefinition } from '../../core/providers/provider.ts';
import { Server } from '../../core/providers/server.ts';
import type { ServerSettings } from '../../core/settings.ts';
import { getOrCreate } from '../../core/support/collections.ts';
import { ignore } from '../../core/support/waiting.ts';
import type { ModelEntry } from '../config/config.ts';
import type { Daemon } from '../daemon.ts';
import { resolveLaunch } from '../upstream/definitions.ts';
import type { Program } from '../upstream/process-tree.ts';
import { isServing, ModelProcess } from './model-process.ts';

/** Loading weights takes minutes. */
const START_MS = 10 * 60_000;

const launchers = new WeakMap<Daemon, Launcher>();

export function launcherOf(daemon: Daemon): Launcher {
  return getOrCreate(launchers, daemon, () => new Launcher(daemon));
}

class Launcher {
  /** By program, so that models that one program serves share it. */
  private readonly servers = new Map<string, Server>();

  constructor(private readonly daemon: Daemon) {
    daemon.cleanups.push(() => {
      const instances = [...this.servers.values()].flatMap(({ pool }) => [...pool.all]);
      for (const instance of instances) instance.stop();
      return Promise.all(instances.map(({ stopped }) => stopped));
    });
  }

  /** `entry` is as written. A server that someone else has started at `baseUrl` is used as it is. */
  async whileRunning<T>(entry: ModelEntry, baseUrl: string, work: () => Promise<T>): Promise<T> {
    const { command, args, env } = entry;
    if (!command) return work();
    const { secrets, config, broker } = this.daemon;
    const program = resolveLaunch({ command, args, env }, { folder: config.folder, secrets }) as Program;
    const key = JSON.stringify([program, baseUrl]);
    const instances = (): Set<Instance> => this.servers.get(key)?.pool.all ?? new Set();
    // One that is on its way out still holds the port.
    await Promise.all([...instances()].filter(({ state }) => state === 'ended').map(({ stopped }) => stopped));
    const isOurs = (): boolean => [...instances()].some(({ state }) => state !== 'ended');
    if (!isOurs() && (await isServing(baseUrl)) && !isOurs()) return work();

    const settings = { startTimeoutMs: entry.startTimeoutMs ?? START_MS, idleMs: entry.idleMs };
    if (broker.isDraining) throw new Error('ohmcp is stopping');
    const server = getOrCreate(this.servers, key, () => this.supervise(program, baseUrl, settings));
    server.configure(settings);
    const instance = server.pool.acquireSpare();
    const enteredAt = broker.host.monotonic();
    instance.use = 'read';
    instance.inFlight++;
    try {
      await instance.ready.catch(async (error) => {
        // Left in place, it would go on trying to start in the background.
        await server.retire();
        if (this.servers.get(key) === server) this.servers.delete(key);
        throw new Error(`${messageOf(error)}${instance.output.quotation}`);
      });
      return await work();
    } finally {
      instance.leave(enteredAt, undefined);
    }
  }

  private supervise(program: Program, baseUrl: string, settings: ServerSettings): Server {
    const { broker, secrets } = this.daemon;
    const definition: ServerDefinition = {
      name: program.command,
      settings,
      scope: 'shared',
      fingerprint: '',
      createProvider: (context) => new ModelProcess(program, baseUrl, context, secrets),
    };
    return new Server({ ...broker.host, storage: memoryStorage() }, definition, {
      changed: ignore,
      toolChanged: ignore,
    });
  }
}
