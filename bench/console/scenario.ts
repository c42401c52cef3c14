// What an open console costs a busy daemon, and whether the page stays smooth meanwhile.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import type { Browser, Page } from 'playwright-core';
import { inTurn, interleave, type Row } from '../harness/compare.ts';
import { pipelinedOn, stdioServer } from '../harness/gateway.ts';
import { startDaemon } from '../harness/ohmcp.ts';
import { atLeast, atMost, ratio, type Scenario, type Target } from '../harness/report.ts';
import type { Run } from '../harness/run.ts';
import { drive, type Load, percentile } from '../load/drive.ts';
import { call } from '../load/work.ts';
import { launchBrowser } from './browser.ts';

const TOOLS = 5000;
const SCRIPT = join(import.meta.dirname, '../../dist/console/main.js');
const CALLS_PER_SECOND = 10_000;
const IN_FLIGHT = 100;
const WATCH_MS = 4000;
/** Whole periods of the page's polling. */
const POLLING_MS = 2000;

/** Runs in the page. Resolves with the milliseconds between frames. */
const WATCH_FRAMES = `new Promise((resolve) => {
  const times = [];
  const frame = (now) => times.push(now) && now - times[0] < ${WATCH_MS}
    ? requestAnimationFrame(frame) : resolve(times.slice(1).map((time, index) => time - times[index]));
  requestAnimationFrame(frame);
})`;

/** A daemon with 5,000 tools, calls that go round all of them, and a console that has signed in. */
async function setUp(run: Run): Promise<{ load: Load; page: Page; address: string }> {
  const daemon = await startDaemon(run, { mcpServers: { bench: { ...stdioServer(TOOLS), scope: 'shared' } } });
  const calls = Array.from({ length: TOOLS - 5 }, (_, index) => call(`tool_${index + 5}`));
  let next = 0;
  const load = await pipelinedOn(run, daemon.door('socket'), IN_FLIGHT, (session, prefix) =>
    (calls[next++ % calls.length] as Load['work'])(session, prefix),
  );
  // Each tool's schema is compiled at its first call.
  while (next < 10 * TOOLS) await drive(load, 500);

  const browser = await launchBrowser();
  run.defer(() => browser.close());
  const page = await browser.newPage({ locale: 'en-US' });
  await page.goto((await text(daemon.cli(['console', '--no-open']).stdout)).trim());
  await page.locator('.plot').first().waitFor();
  return { load, page, address: page.url() };
}

/** Sends calls at a steady rate until `until` settles, and returns the rate that was reached. */
async function steadily({ sessions, work, prefix }: Load, until: Promise<unknown>): Promise<number> {
  let isDone = false;
  let made = 0;
  const started = performance.now();
  const stop = (): void => {
    isDone = true;
  };
  until.then(stop, stop);
  while (!isDone) {
    const earlyMs = started + (1000 * made) / CALLS_PER_SECOND - performance.now();
    if (earlyMs > 0) await sleep(earlyMs);
    await Promise.all(sessions.map((session) => work(session, prefix)));
    made += sessions.length;
  }
  return (1000 * made) / (performance.now() - started);
}

const smoothness: Scenario = {
  name: 'console',
  about: 'Frames of the console with 5,000 tools and 10,000 calls a second, in Chromium with no GPU on the same cores',
  async measure(run) {
    const { load, page } = await setUp(run);
    const scroll = async (): Promise<void> => {
      for (let turn = 0; turn < 30; turn++) await page.mouse.wheel(0, 100).then(() => sleep(100));
    };
    const uses: Record<string, () => Promise<unknown>> = {
      overview: () => page.mouse.move(560, 220, { steps: 60 }),
      calls: scroll,
      tools: () => page.getByRole('searchbox').pressSequentially('look up record 4711', { delay: 150 }),
    };
    const places = Object.fromEntries(Object.keys(uses).map((place) => [place, place]));
    const table = await inTurn(places, async (place): Promise<Row> => {
      await page.locator(`nav a[href="#/${place}"]`).click();
      const watched = Promise.all([page.evaluate<number[]>(WATCH_FRAMES), uses[place]?.()]);
      const [rate, [gaps]] = await Promise.all([steadily(load, watched), watched]);
      return {
        'calls/s': rate,
        'frames/s': (1000 * gaps.length) / WATCH_MS,
        'p95 frame ms': percentile(gaps, 0.95),
        'worst frame ms': percentile(gaps, 1),
      };
    });
    const least = (name: string): number => Math.min(...Object.values(table).map((row) => Number(row[name])));
    const targets = [
      atLeast('Console, calls/s while it is watched', least('calls/s'), 0.99 * CALLS_PER_SECOND),
      atLeast('Console, frames/s on its slowest page', least('frames/s'), 50),
      atMost('Console, kB of script under gzip', gzipSync(readFileSync(SCRIPT)).length / 1000, 150),
    ];
    return { table, targets };
  },
};

async function browserCpuMs(page: Page): Promise<number> {
  const session = await (page.context().browser() as Browser).newBrowserCDPSession();
  const { processInfo } = await session.send('SystemInfo.getProcessInfo');
  await session.detach();
  return processInfo.reduce((total, { cpuTime }) => total + 1000 * cpuTime, 0);
}

const cost: Scenario = {
  name: 'console-cost',
  about: 'The most calls a second with 5,000 tools, with the console closed and open in Chromium on the same cores',
  async measure(run) {
    const { load, page, address } = await setUp(run);
    const places = { closed: 'about:blank', overview: `${address}#/overview`, calls: `${address}#/calls` };
    const table = await interleave(run.pace.rounds, places, async (place) => {
      await page.goto(place);
      await sleep(400);

      const before = await browserCpuMs(page);
      const figures = await drive(load, POLLING_MS);
      return { ...figures, 'browser CPU %': (100 * ((await browserCpuMs(page)) - before)) / POLLING_MS };
    });
    const kept = (place: string): Target =>
      atLeast(`Console open at ${place}, calls/s to closed`, ratio(table, 'calls/s', place, 'closed'), 0.95);
    return { table, targets: ['overview', 'calls'].map(kept) };
  },
};

export const consoleScenarios = [smoothness, cost];
