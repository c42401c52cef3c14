import { Wire } from '../../interfaces/node/wire.ts';
import { Json, type JsonObject } from '../core/protocol/json.ts';

/** Runs `work` against the running daemon: the local one, or the one that `OHMCP_URL` names. */
export async function withDaemon<T>(work: (wire: Wire) => Promise<T>): Promise<T> {
  const { OHMCP_URL: url, OHMCP_TOKEN: token, OHMCP_SIGNING_KEY: signingKey } = process.env;
  const wire = await Wire.open(url ? { url, token, signingKey } : {});
  try {
    return await work(wire);
  } finally {
    await wire.close();
  }
}

/** One request. The result keeps its exact text, for `--json`. */
export function askDaemon<T = JsonObject>(method: string, params: JsonObject = {}): Promise<Json<T>> {
  return withDaemon((wire) => wire.request(method, Json.object(params))) as Promise<Json<T>>;
}
