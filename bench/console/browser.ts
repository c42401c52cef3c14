// The machine's own Chromium, from CHROMIUM or the PATH.
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { type Browser, chromium } from 'playwright-core';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome'];
const folders = process.env.PATH?.split(delimiter) ?? [];

export const chromiumPath =
  process.env.CHROMIUM ?? NAMES.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);

export function launchBrowser(): Promise<Browser> {
  if (!chromiumPath) throw new Error('Chromium is not on the PATH. Install it, or name it in CHROMIUM.');
  return chromium.launch({ executablePath: chromiumPath, args: ['--disable-gpu', '--disable-quic'] });
}
