import { tmpdir, userInfo } from 'node:os';
import { join, resolve } from 'node:path';

/** The least that any platform allows for the path of a Unix socket. */
const SOCKET_PATH_BYTES = 103;

/** The state folder, and where everything lies in it. */
export class Home {
  readonly folder: string;

  constructor(folder: string) {
    this.folder = resolve(folder);
  }

  /** `OHMCP_HOME`, or the platform's usual place. */
  static async locate(): Promise<Home> {
    if (process.env.OHMCP_HOME) return new Home(process.env.OHMCP_HOME);
    const { default: envPaths } = await import('env-paths');
    return new Home(envPaths('ohmcp', { suffix: '' }).config);
  }

  path(...parts: string[]): string {
    return join(this.folder, ...parts);
  }

  get config(): string {
    return this.path('config.json');
  }

  get token(): string {
    return this.path('token');
  }

  get audit(): string {
    return this.path('audit.jsonl');
  }

  /** Where a daemon that no terminal started writes its log. */
  get log(): string {
    return this.path('daemon.log');
  }

  /** Describes the running daemon, or the last one if it was killed. */
  get runFile(): string {
    return this.path('daemon.json');
  }

  /** Whoever opens it is the owner. */
  get socket(): string {
    return this.socketNamed('ohmcp');
  }

  socketNamed(name: string): string {
    const path = this.path(`${name}.sock`);
    const isWindows = process.platform === 'win32';
    if (!isWindows && Buffer.byteLength(path) <= SOCKET_PATH_BYTES) return path;
    // Loaded only here, since it would add a tenth to every `ohmcp call`.
    const short = `ohmcp-${process.getBuiltinModule('node:crypto').hash('sha256', path).slice(0, 24)}`;
    return isWindows ? `\\\\.\\pipe\\${short}` : join(tmpdir(), `ohmcp-${userInfo().uid}`, short);
  }
}
