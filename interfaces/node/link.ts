/** The wire under `connect()`: the local socket, or HTTP. */
import type { Dialer } from '../../services/core/client/channel.ts';
import { Home } from '../../services/daemon/home.ts';
import { dialSocket } from '../../services/daemon/io/dial.ts';
import { SocketChannel } from '../../services/daemon/upstream/socket-channel.ts';

export interface LinkOptions {
  /** A daemon's address, such as `http://127.0.0.1:18080`. Without it, the local socket is used, as the owner. */
  url?: string | URL;
  token?: string;
  /** Signs each HTTP request. The key never travels. */
  signingKey?: string;
  /** The local daemon's state folder, if not `OHMCP_HOME` or the usual one. */
  home?: string;
}

export class NotRunning extends Error {
  constructor(home: Home) {
    super(`No daemon is running in ${home.folder}. Start one with \`ohmcp serve\`.`);
  }
}

/** @internal */
export async function dialerFor(options: LinkOptions): Promise<Dialer> {
  if (options.url !== undefined) return (await import('./http-link.ts')).httpDialer(new URL(options.url), options);
  // Going on would make the caller the owner, whatever agent it meant to be.
  if (options.token || options.signingKey) throw new TypeError('"token" and "signingKey" need "url"');
  const home = options.home ? new Home(options.home) : await Home.locate();
  const socket = await dialSocket(home.socket);
  if (!socket) throw new NotRunning(home);
  return { dial: (listener) => new SocketChannel(socket, listener), legacyOnly: true };
}
