import { NotRunning } from '../../interfaces/node/link.ts';
import { Wire } from '../../interfaces/node/wire.ts';
import { Json, type JsonObject } from '../core/protocol/json.ts';

/** Runs `work` against the running daemon: the local one, or the one that `OHMCP_URL` names. */
export function withDaemon<T>(work: (wire: Wire) => Promise<T>): Promise<T> {
  const { OHMCP_URL: url, OHMCP_TOKEN: token, OHMCP_SIGNING_KEY: signingKey } = process.env;
  return using(Wire.open(url ? { url, token, signingKey } : {}), work);
}

/** One request. The result keeps its exact text, for `--json`. */
export function askDaemon<T = JsonObject>(method: string, params: JsonObject = {}): Promise<Json<T>> {
  return withDaemon((wire) => wire.request(method, Json.object(params))) as Promise<Json<T>>;
}

/** For commands that also work on the files alone. Undefined if no daemon is running. */
export function askIfRunning<T = JsonObject>(method: string, params: JsonObject = {}): Promise<Json<T> | undefined> {
  return askDaemon<T>(method, params).catch(unlessNotRunning);
}

/** The same for commands about this machine's files, whatever `OHMCP_URL` says. */
export async function askLocal<T = JsonObject>(method: string, params: JsonObject = {}): Promise<T | undefined> {
  const asked = using(Wire.open(), (wire) => wire.request(method, Json.object(params)));
  return (await asked.catch(unlessNotRunning))?.value as T | undefined;
}

async function using<T>(opening: Promise<Wire>, work: (wire: Wire) => Promise<T>): Promise<T> {
  const wire = await opening;
  try {
    return await work(wire);
  } finally {
    await wire.close();
  }
}

function unlessNotRunning(error: unknown): undefined {
  if (error instanceof NotRunning) return undefined;
  throw error;
}
