// A device on the host: the daemon as init starts it, and apps with the sanitized native module in them.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect } from 'vitest';
import { onCleanup, temporaryFolder } from '../../support/cleanup.ts';
import { onLines } from '../../support/mock/lines.mjs';
import { available, runs } from '../../support/programs.ts';
import { until } from '../../support/wait.ts';
import { bundleApp } from './bundle.ts';
import { compileNative, nodeHeaders } from './compile.ts';
import { callerEnvironment, daemonLaunch, makeImage, STATE_FOLDER } from './image.ts';

export const canRunDevice = available(
  "Linux, g++ and Node's headers",
  process.platform === 'linux' && runs('g++') && existsSync(nodeHeaders),
);
// On import, where no test's timeout counts against the compiler.
const native = canRunDevice && (await compileNative('sanitized'));

export const appScript = (name, folder) =>
  bundleApp(join(import.meta.dirname, `apps/${name}.ts`), join(folder, `${name}.cjs`));

class Process {
  errors = '';

  constructor(argv, env, stdio = []) {
    this.child = spawn(argv[0], argv.slice(1), { env, stdio: ['ignore', 'ignore', 'pipe', ...stdio] });
    this.exited = once(this.child, 'exit');
    this.child.stderr.on('data', (text) => {
      this.errors += text;
    });
  }
}

const accepts = (path) =>
  new Promise((resolve) => {
    const socket = connect(path, () => resolve(socket.destroy())).on('error', () => resolve(false));
  });

class App extends Process {
  #lastId = 0;

  constructor(script, env) {
    super([process.execPath, '--jitless', script], env, ['ipc']);
    onCleanup(() => this.quit());
  }

  /** Runs `action(state, input)` in the app. It crosses as text, so it may use nothing else of the test's. */
  run(action, input) {
    const id = ++this.#lastId;
    return new Promise((resolve, reject) => {
      this.child.on(
        'message',
        (reply) => reply.id === id && (reply.error ? reject(reply.error) : resolve(reply.value)),
      );
      this.exited.then(() => reject(new Error(`The app ended:\n${this.errors}`)));
      this.child.setMaxListeners(0).send({ id, source: String(action), input });
    });
  }

  /** Opens `state.session`, and records its events in `state.events`. */
  async connect(options) {
    await this.run(async (state, options) => {
      state.session = await state.ohmcp.connect(options);
      state.events = [];
      for (const type of ['stateChange', 'toolsChange', 'approvalsChange', 'resourceUpdate']) {
        state.session.on(type, (value) => state.events.push(value ?? type));
      }
    }, options);
    return this;
  }

  /** Calls a method of that session. */
  ask(method, ...args) {
    return this.run(({ session }, { method, args }) => session[method](...args), { method, args });
  }

  async text(tool, args = {}) {
    return (await this.ask('callTool', tool, args)).content[0].text;
  }

  async toolNames() {
    return (await this.ask('listTools')).map(({ name }) => name);
  }

  heard(event) {
    return until(() => this.run(({ events }, event) => events.includes(event), event));
  }

  /** Any finding of a sanitizer, a leak too, shows in the exit status. */
  async quit() {
    if (this.child.connected) this.child.disconnect();
    const force = setTimeout(() => this.child.kill('SIGKILL'), 10_000);
    const [status] = await this.exited.finally(() => clearTimeout(force));
    expect(status, this.errors).toBe(0);
  }
}

/** A device on which no daemon runs yet. */
export async function hostDevice() {
  const root = temporaryFolder();
  const puppet = await appScript('puppet', root);
  const socketPath = join(root, 'dev/unix/socket/ohmcp');
  const statePath = (name) => join(root, STATE_FOLDER, name);
  const environment = (identity) =>
    callerEnvironment(root, native, typeof identity === 'string' ? { name: identity } : identity);
  makeImage(root);
  let daemon: Process;

  const device = {
    root,
    socketPath,
    statePath,
    environment,
    pid: () => daemon.child.pid,
    log: () => readFileSync(statePath('ohmcpd.log'), 'utf8'),
    app: (identity, env) => new App(puppet, { ...environment(identity), ...env }),

    configure(config) {
      writeFileSync(
        statePath('next'),
        typeof config === 'string' ? config : JSON.stringify({ listen: false, ...config }),
      );
      renameSync(statePath('next'), statePath('config.json'));
    },

    async boot(config) {
      if (config) device.configure(config);
      const { argv, env } = daemonLaunch(root, native);
      const started = new Process(argv, env);
      daemon = started;
      onCleanup(() => device.kill());
      await until(() => {
        if (started.child.exitCode !== null) throw new Error(`The daemon exited:\n${started.errors}`);
        return accepts(socketPath);
      });
      return device;
    },

    /** As init stops a service. */
    async kill() {
      daemon.child.kill('SIGKILL');
      await daemon.exited;
    },

    /** Runs native/native_service.cpp, and gives what it printed. */
    async nativeService(identity, ...args) {
      const env = { ...environment(identity), LD_PRELOAD: '' };
      return (await promisify(execFile)(native.nativeService, args, { env })).stdout;
    },

    /** Listens in the daemon's place, for what a real one cannot be made to do. It answers only the handshake. */
    async impersonateDaemon(onMessage = () => {}) {
      const sockets = [];
      const messages = [];
      const server = createServer((socket) => {
        sockets.push(socket.on('error', () => {}));
        const send = (message) => socket.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
        onLines(socket, (line) => {
          const message = JSON.parse(line);
          messages.push(message);
          if (['initialize', 'ping'].includes(message.method)) send({ id: message.id, result: {} });
          else onMessage(message, send, socket);
        });
      });
      await once(server.listen(socketPath), 'listening');
      onCleanup(() => {
        server.close();
        for (const socket of sockets) socket.destroy();
      });
      return { sockets, received: (method) => messages.filter((message) => message.method === method) };
    },
  };
  return device;
}
