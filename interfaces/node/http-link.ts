import { createHmac, randomUUID } from 'node:crypto';
import type { Dialer } from '../../services/core/client/channel.ts';
import { type Credentials, HttpEndpoint } from '../../services/daemon/upstream/http-endpoint.ts';
import { StreamableChannel } from '../../services/daemon/upstream/streamable-channel.ts';
import type { LinkOptions } from './link.ts';

export function httpDialer(url: URL, { token, signingKey }: LinkOptions): Dialer {
  if (url.pathname === '/') url.pathname = '/mcp';
  const headers: Record<string, string> = token ? { authorization: `Bearer ${token}` } : {};
  const endpoint = new HttpEndpoint(url, headers, signingKey ? signatureWith(signingKey) : undefined);
  return { dial: (listener) => new StreamableChannel(endpoint, listener), legacyOnly: true };
}

function signatureWith(key: string): Credentials {
  return {
    headers(body) {
      const [timestamp, nonce] = [Math.floor(Date.now() / 1000), randomUUID()];
      const signature = createHmac('sha256', key).update(`${timestamp}\n${nonce}\n`).update(body).digest('hex');
      return { 'x-agent-timestamp': timestamp, 'x-mcp-nonce': nonce, 'x-agent-signature': `sha256=${signature}` };
    },
  };
}
