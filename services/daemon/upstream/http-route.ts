import http from 'node:http';
import { getProxyForUrl } from 'proxy-from-env';
import { getOrCreate } from '../../core/support/collections.ts';
import { isLoopback } from '../loopback.ts';

/** Servers commonly close a connection after five idle seconds. One lost in that race would leave a write unknown. */
const POOLING = { keepAlive: true, timeout: 4000 };

export interface Route {
  readonly request: typeof http.request;
  readonly agent: http.Agent;
}

const routes = new Map<string, Promise<Route>>();

/** Pooled connections to `url`, through the proxy that the usual variables name. */
export function routeTo(url: URL): Promise<Route> {
  // A proxy elsewhere would reach its own loopback, not ours.
  const named = getProxyForUrl(url.href);
  const proxy = named && isLoopback(url.hostname) && !isLoopback(URL.parse(named)?.hostname ?? '') ? '' : named;
  return getOrCreate(routes, `${url.protocol} ${proxy}`, async () => {
    const secure = url.protocol === 'https:';
    const { request, Agent } = secure ? (await import('node:https')).default : http;
    if (!proxy) return { request, agent: new Agent(POOLING) };
    if (!/^https?:/.test(proxy)) throw new Error('only http:// and https:// proxies are supported');
    const ProxyAgent = secure
      ? (await import('./tunnel.ts')).Tunnel
      : (await import('http-proxy-agent')).HttpProxyAgent;
    return { request, agent: new ProxyAgent(proxy, POOLING) };
  });
}
