/** Server directories: a server's definitions as JSON files, and its code as named handlers. */
import type { Server } from '../server.ts';

export interface LoadOptions {
  /** One object for each handler name, or the path of a module that exports them. */
  handlers?: object | string;
  /** Follow changes to the definitions until `close()`. */
  watch?: boolean;
  /** Told once of each definition that is left out. By default it is printed on stderr. */
  onProblem?(problem: string): void;
}

export interface LoadedServer {
  readonly server: Server;
  /** From `ServerConfig.json`. */
  readonly port: number | undefined;
  /** The file and the cause, for each definition that is left out now. */
  readonly problems: readonly string[];
  /** Reads the definitions again. Those that have not changed are not touched. */
  reload(): void;
  close(): void;
}

export interface SaveOptions {
  /** Gives the server's objects and functions their names. */
  handlers?: object;
  port?: number;
  /** Replace the definitions that the directory has, and remove those that the server lacks. */
  overwrite?: boolean;
}

/** Rejects if `ServerConfig.json` or the handlers module is broken. Any other broken file is only left out. */
export async function loadServer(directory: string, options: LoadOptions = {}): Promise<LoadedServer> {
  return (await import('./load.ts')).Loader.open(directory, options);
}

/** Rejects, and writes nothing, if the server has something that a directory cannot express. */
export async function saveServer(server: Server, directory: string, options: SaveOptions = {}): Promise<void> {
  (await import('./save.ts')).save(server, directory, options);
}
