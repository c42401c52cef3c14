/** A URI reaches clients unchanged unless another server has it too. Then a suffix names its server. */

const SUFFIX = /[#&]ohmcp-server=([\w%.~!*'()-]+)$/;

export function qualify(uri: string, server: string): string {
  const hasFragment = uri.replace(/\{[^}#]*\}/g, '').includes('#');
  return `${uri}${hasFragment ? '&' : '#'}ohmcp-server=${encodeURIComponent(server)}`;
}

/** The server part is left encoded: compare it with `encodeURIComponent` of a name. */
export function unqualify(alias: string): { uri: string; encodedServer: string } | undefined {
  const match = alias.includes('ohmcp-server=') ? SUFFIX.exec(alias) : null;
  return match ? { uri: alias.slice(0, match.index), encodedServer: match[1] as string } : undefined;
}

/** Routing needs only to tell servers apart, so each expression of a template stands for any text. */
export function templateAsGlob(template: string): string {
  return template.replace(/\{[^}]*\}/g, '*');
}
