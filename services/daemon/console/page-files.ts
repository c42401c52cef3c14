/** The built page, which lies beside the daemon's bundle. It holds no data, so anyone may load it. */
import { readFile } from 'node:fs/promises';
import { HttpRefusal } from '../doors/http/respond.ts';
import type { Visit } from '../doors/http/visit.ts';

const FILES: Record<string, [name: string, type: string]> = {
  '/': ['index.html', 'text/html'],
  '/console/main.js': ['main.js', 'text/javascript'],
  '/console/main.css': ['main.css', 'text/css'],
};

/** With Trusted Types required and no policy allowed, the browser itself refuses to read any string as markup. */
const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self' data:",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
  "trusted-types 'none'",
].join('; ');

const HEADERS = {
  'content-security-policy': POLICY,
  'x-content-type-options': 'nosniff',
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-resource-policy': 'same-origin',
  'referrer-policy': 'same-origin',
  'cache-control': 'no-cache',
};

export async function sendPageFile({ path, response }: Visit<unknown>): Promise<void> {
  const [name, type] = FILES[path] ?? [];
  const content = name && (await readFile(new URL(`console/${name}`, import.meta.url)).catch(() => undefined));
  if (!content) throw new HttpRefusal('not-found', name ? 'The console is not installed' : 'Nothing is served here');
  response.writeHead(200, { ...HEADERS, 'content-type': `${type}; charset=utf-8` }).end(content);
}
