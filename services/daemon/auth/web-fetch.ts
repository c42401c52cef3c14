/** A `fetch` for the libraries that expect one. Node's own needs WebAssembly, which `--jitless` takes away. */
import { readBody } from '../io/body.ts';
import '../io/web-classes.ts';
import { abandon, type HttpCall, HttpEndpoint } from '../upstream/http-endpoint.ts';
import { isPrivateRoute } from './exposure.ts';

const PATIENCE_MS = 20_000;
const MAX_BYTES = 1024 * 1024;

/** For metadata, keys and tokens: small documents, over TLS or loopback. A redirect never leaves the origin. */
export async function webFetch(address: string | URL, init: RequestInit = {}): Promise<Response> {
  const url = new URL(address);
  if (!isPrivateRoute(url)) throw new Error(`${url.origin} is not an https:// address`);
  const call: HttpCall = {
    method: init.method === 'POST' ? 'POST' : 'GET',
    headers: Object.fromEntries(new Headers(init.headers)),
    body: init.body?.toString(),
  };
  const timer = setTimeout(() => abandon(call), PATIENCE_MS);
  try {
    const response = await new HttpEndpoint(url).send(call);
    const body = await new Promise<Buffer | Error>((done) => readBody(response, MAX_BYTES, done));
    if (body instanceof Error) {
      abandon(call);
      throw new Error(`the reply of ${url.origin} was cut off (${body.message})`);
    }
    const { location } = response.headers;
    return new Response(body.length > 0 ? body : null, {
      status: response.statusCode,
      headers: location ? { location } : {},
    });
  } finally {
    clearTimeout(timer);
  }
}
