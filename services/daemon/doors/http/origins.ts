import type { IncomingMessage } from 'node:http';
import type { Listen } from '../../config/config.ts';
import { isLoopback } from '../../loopback.ts';
import { HttpRefusal } from './respond.ts';

/** Keeps web pages out: those that rebind their name to this machine, and those that post from another site. */
export class Origins {
  private readonly hosts: string[];
  private readonly checksHost: boolean;
  private lastGoodHost: string | undefined = undefined;

  constructor(private readonly listen: Listen) {
    const { host = 'localhost', allowedHosts = [], publicUrl, behindTlsProxy } = listen;
    this.hosts = [...allowedHosts, ...(publicUrl ? [new URL(publicUrl).host] : [])].map(hostnameOf);
    // Elsewhere the machine has names that we cannot know, and every request needs a token.
    this.checksHost = this.hosts.length > 0 || (isLoopback(host) && !behindTlsProxy);
  }

  /** Throws an `HttpRefusal`. Returns whether the request comes from a page of another origin. */
  check({ headers: { host = '', origin } }: IncomingMessage): boolean {
    if (host !== this.lastGoodHost) {
      const name = hostnameOf(host);
      if (this.checksHost && !isLoopback(name) && !this.hosts.includes(name)) {
        throw new HttpRefusal('denied', 'This Host is not allowed. Add it to listen.allowedHosts');
      }
      this.lastGoodHost = host;
    }
    if (origin === undefined) return false;
    const { hostname = '', host: originHost } = URL.parse(origin) ?? {};
    if (this.isListed(origin) || originHost === host) return false;
    if (isLoopback(hostname) || (hostname && hostname === hostnameOf(host))) return true;
    throw new HttpRefusal('denied', 'This Origin is not allowed. Add it to listen.allowedOrigins');
  }

  isListed(origin: string): boolean {
    return this.listen.allowedOrigins?.includes(origin) ?? false;
  }
}

function hostnameOf(host: string): string {
  return host.replace(/:\d*$/, '').toLowerCase();
}
