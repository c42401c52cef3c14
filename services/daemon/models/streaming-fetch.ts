/** The `fetch` that a model's client is given: through the daemon's routes, with a body that streams. */
import { Readable } from 'node:stream';
import '../io/web-classes.ts';
import { abandon, type HttpCall, HttpEndpoint } from '../upstream/http-endpoint.ts';

/** The library adds headers from `OPENAI_*` variables and about this machine. No provider is told any of that. */
const SENT_HEADERS = ['accept', 'authorization', 'content-type'];

export async function streamingFetch(address: string | URL | Request, init: RequestInit = {}): Promise<Response> {
  init.signal?.throwIfAborted();
  const headers = [...new Headers(init.headers)].filter(([name]) => SENT_HEADERS.includes(name));
  const call: HttpCall = { method: 'POST', headers: Object.fromEntries(headers), body: init.body?.toString() };
  init.signal?.addEventListener('abort', () => abandon(call));
  const response = await new HttpEndpoint(new URL(address.toString())).send(call);
  const { 'retry-after': retryAfter } = response.headers;
  return new Response(Readable.toWeb(response) as ReadableStream, {
    status: response.statusCode,
    headers: retryAfter ? { 'retry-after': retryAfter } : {},
  });
}
