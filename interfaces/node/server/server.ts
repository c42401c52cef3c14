/**
 * A server is only what it offers. `start` puts a broker in front of it, and the daemon can put its own there instead.
 * The broker loads then, so a program that imports the package to `connect()` never pays for it.
 */
import { ignore } from '../../../services/core/support/waiting.ts';
import type { MethodHandler, Middleware } from './context.ts';
import type { Running, ServerOptions, StartOptions } from './options.ts';
import { Prompts } from './prompts.ts';
import { Resources } from './resources.ts';
import { Tools } from './tools.ts';

const RESERVED = /^(?:initialize$|ping$|(?:tools|resources|prompts|completion|logging|server|subscriptions|ohmcp)\/)/;
const DRAIN_MS = 10_000;

/** What a started server can be told. */
export interface Runtime extends Running {
  addMethod(name: string): void;
  stop(graceMs: number): Promise<void>;
}

export class Server {
  readonly tools = new Tools();
  readonly resources = new Resources();
  readonly prompts = new Prompts();
  /** @internal */
  readonly middleware: Middleware[] = [];
  /** @internal */
  readonly methods = new Map<string, MethodHandler>();
  private starting: Promise<Runtime> | undefined = undefined;
  private runtime: Runtime | undefined = undefined;

  constructor(readonly info: Readonly<ServerOptions>) {}

  get isRunning(): boolean {
    return this.runtime !== undefined;
  }

  /** Runs around every call, read, prompt, completion and custom method. The first that is added is outermost. */
  use(middleware: Middleware): void {
    this.middleware.push(middleware);
  }

  /** Answers a JSON-RPC method that MCP does not define. */
  method(name: string, handler: MethodHandler): void {
    if (RESERVED.test(name)) throw new TypeError(`The method name "${name}" is reserved`);
    this.methods.set(name, handler);
    this.starting?.then((runtime) => runtime.addMethod(name), ignore);
  }

  async start(options: StartOptions = {}): Promise<Running> {
    if (this.starting) throw new Error(`The server "${this.info.name}" has already been started`);
    this.starting = import('./running/standalone.ts').then(({ Standalone }) => Standalone.start(this, options));
    try {
      this.runtime = await this.starting;
    } catch (error) {
      this.reset();
      throw error;
    }
    const { url, token, handle } = this.runtime;
    const reset = (): void => this.reset();
    return { url, token, handle, stopped: this.runtime.stopped.then(reset, reset) };
  }

  /** Calls in flight get `graceMs` to finish, and are then aborted. The server can be started again. */
  async stop(graceMs: number = DRAIN_MS): Promise<void> {
    await (await this.starting?.catch(ignore))?.stop(graceMs);
  }

  private reset(): void {
    this.starting = this.runtime = undefined;
  }
}

/**
 * @example
 * const server = createServer({ name: 'greeter' });
 * server.tools.add({ name: 'hello', handler: () => 'Hello.' });
 * await server.start();
 */
export function createServer(options: ServerOptions): Server {
  return new Server(options);
}
