import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import http, { type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { messageOf } from '../../../core/protocol/errors.ts';
import { type Listen, UsageError } from '../../config/config.ts';
import { resolvePath } from '../../config/variables.ts';
import { DirectRequest } from '../../io/body.ts';
import { codeOf } from '../../io/files.ts';
import { trackOutput } from '../backlog.ts';
import type { HttpDoor } from './door.ts';

export const DEFAULT_HOST = '127.0.0.1';
export const DEFAULT_PORT = 18080;
/** Longer than clients keep an idle connection, so that they never send into one that we are closing. */
const KEEP_ALIVE_MS = 120_000;
const OPTIONS = { IncomingMessage: DirectRequest, keepAliveTimeout: KEEP_ALIVE_MS };

export interface HttpListener {
  readonly url: string;
  /** Takes no more connections. Those that are open go on. */
  close(): void;
  destroy(): void;
}

export class PortTaken extends Error {}

export async function listenHttp(door: HttpDoor, listen: Listen, folder: string): Promise<HttpListener> {
  const { host = DEFAULT_HOST, port = DEFAULT_PORT, tls } = listen;
  const server = tls ? await createSecureServer(tls, folder) : http.createServer(OPTIONS);
  server.on(tls ? 'secureConnection' : 'connection', trackOutput);
  server.on('request', (request, response) => door.handle(request, response));
  server.on('upgrade', (request, socket, head) => door.upgrade(request, socket, head));
  try {
    await once(server.listen({ host, port, backlog: 4096 }), 'listening');
  } catch (error) {
    if (codeOf(error) === 'EADDRINUSE')
      throw new PortTaken(`Port ${port} on ${host} is in use. Choose another with --port`);
    throw new UsageError(`Cannot listen on ${host}, port ${port}: ${messageOf(error)}`);
  }
  server.on('error', (err) => door.broker.host.log.warn('A connection was lost', { err }));
  const name = ['0.0.0.0', '::'].includes(host) ? DEFAULT_HOST : host.includes(':') ? `[${host}]` : host;
  return {
    url: `${tls ? 'https' : 'http'}://${name}:${(server.address() as AddressInfo).port}`,
    close: () => server.close(),
    destroy: () => server.close().closeAllConnections(),
  };
}

async function createSecureServer(tls: NonNullable<Listen['tls']>, folder: string): Promise<Server> {
  const { default: https } = await import('node:https');
  try {
    const [cert, key] = [tls.cert, tls.key].map((path) => readFileSync(resolvePath(folder, path)));
    return https.createServer({ ...OPTIONS, cert, key });
  } catch (error) {
    throw new UsageError(`listen.tls: ${messageOf(error)}`);
  }
}
