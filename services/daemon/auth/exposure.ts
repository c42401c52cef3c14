import { type Config, UsageError } from '../config/config.ts';
import { isLoopback } from '../loopback.ts';

/** Throws a `UsageError` if tokens could cross a network in the clear, or a stranger could pass as `anonymous`. */
export function assertSafeExposure({ listen = {}, agents = {}, security, file }: Config): void {
  const refuse = (why: string): never => {
    throw new UsageError(file ? `${file}: ${why}` : why);
  };
  for (const field of ['issuer', 'jwksUrl'] as const) {
    const address = security?.jwt?.[field];
    const isFetched = address !== undefined && (field === 'jwksUrl' || !security?.jwt?.jwksUrl);
    if (isFetched && !isPrivateRoute(URL.parse(address))) refuse(`security.jwt.${field} must begin with https://`);
  }
  if (listen === false) return;

  const { host = 'localhost', tls, behindTlsProxy, publicUrl } = listen;
  if (publicUrl !== undefined && !/^https?:$/.test(URL.parse(publicUrl)?.protocol ?? '')) {
    refuse('listen.publicUrl must begin with http:// or https://');
  }
  if (!isLoopback(host) && !tls && !behindTlsProxy) {
    refuse(
      `listening on "${host}" without TLS would send tokens over the network in the clear. ` +
        'Set listen.tls, or listen.behindTlsProxy if a proxy in front provides TLS',
    );
  }
  if (agents.anonymous && (!isLoopback(host) || behindTlsProxy || publicUrl)) {
    const where = isLoopback(host) ? 'behind a proxy' : `on "${host}"`;
    refuse(`agents.anonymous would let in anyone who reaches ohmcp ${where}. Remove it, and give each agent a token`);
  }
}

/** Whether nobody between here and `url` can read or change what is sent. */
export function isPrivateRoute(url: URL | null): boolean {
  return url?.protocol === 'https:' || (url?.protocol === 'http:' && isLoopback(url.hostname));
}
