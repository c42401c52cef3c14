import { spawn } from 'node:child_process';

/** None of these is a shell, so a URL stays a URL. */
const OPENERS: Partial<Record<NodeJS.Platform, string[]>> = {
  darwin: ['open'],
  win32: ['rundll32', 'url.dll,FileProtocolHandler'],
};

/**
 * Opens a web page in the user's browser, or in the program that `BROWSER` names, and tells whether that program
 * started. It may still show nothing, as over SSH, so print the URL too.
 */
export function openBrowser(url: string): Promise<boolean> {
  const { protocol, href } = new URL(url);
  if (protocol !== 'http:' && protocol !== 'https:') throw new Error(`A ${protocol} address is not a web page.`);
  const { BROWSER } = process.env;
  const [command = 'xdg-open', ...args] = BROWSER ? [BROWSER] : (OPENERS[process.platform] ?? []);
  const opener = spawn(command, [...args, href], { stdio: 'ignore', detached: true });
  opener.unref();
  return new Promise((resolve) => opener.on('spawn', () => resolve(true)).on('error', () => resolve(false)));
}
