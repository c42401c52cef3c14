import { afterAll, afterEach, expect } from 'vitest';
import { chromiumPath, launchBrowser } from '../../bench/console/browser.ts';
import { onCleanup } from '../support/cleanup.ts';
import { available } from '../support/programs.ts';

export const hasChromium = available('Chromium', chromiumPath);

let browser;
const faults = [];
afterEach(() => expect(faults.splice(0)).toEqual([]));
afterAll(async () => (await browser)?.close());

export async function linkOf(daemon) {
  return (await (await daemon.connect('rpc')).result('ohmcp/console.link')).url;
}

/** A page in a profile of its own. An exception, a breach of the policy or a request to elsewhere fails the test. */
export async function openPage(url, options = {}) {
  browser ??= launchBrowser();
  const context = await (await browser).newContext({ locale: 'en-US', ...options });
  onCleanup(() => context.close());
  const page = await context.newPage();
  page.setDefaultTimeout(15_000);
  page.on('pageerror', (error) => faults.push(error.stack));
  page.on('console', (message) => /Policy|Trusted/.test(message.text()) && faults.push(message.text()));
  page.on('request', (request) => request.url().startsWith(new URL(url).origin) || faults.push(request.url()));
  await page.goto(url);
  return page;
}

export async function openConsole(daemon, place = 'overview', options = {}) {
  const page = await openPage(await linkOf(daemon), options);
  await goTo(page, place);
  return page;
}

export const goTo = (page, place) => page.locator(`nav a[href="#/${place}"]`).click();
export const button = (within, name) => within.getByRole('button', { name, exact: true });
export const region = (page, name) => page.getByRole('region', { name, exact: true });
export const sees = (within, text) => within.getByText(text).first().waitFor();
