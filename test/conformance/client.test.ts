// The official conformance suite's client scenarios, played by the daemon's own upstream client.
import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json, text } from 'node:stream/consumers';
import { pathToFileURL } from 'node:url';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { onCleanup } from '../support/cleanup.ts';
import { listenOnLoopback } from '../support/http.ts';
import { hasShared, sharedPath } from '../support/shared.ts';
import { startDriver } from './client-driver.ts';

/** Gives the suite's summary, and why the driver gave up wherever it did, which many scenarios want it to. */
async function runSuite({ preload, entry }, revision, scored, drive) {
  const stops = {};
  const driver = createServer(async (request, response) => {
    const job = await json(request);
    try {
      if (scored.includes(job.scenario)) await drive(job);
    } catch (error) {
      stops[job.scenario] = error.message;
      response.statusCode = 500;
    }
    response.end(stops[job.scenario]);
  });
  const env = { ...process.env, NODE_OPTIONS: '', DRIVER_URL: await listenOnLoopback(driver) };
  const command = ['client', '--command', 'node client-relay.mjs', '--requirements', revision, '--timeout', '120000'];
  const loopback = join(import.meta.dirname, 'client-loopback.cjs');
  const argv = ['--require', loopback, '--import', pathToFileURL(preload).href, entry, ...command, '--verbose'];
  const suite = spawn(process.execPath, argv, { env, cwd: import.meta.dirname, stdio: ['ignore', 'pipe', 'ignore'] });
  onCleanup(() => suite.kill());
  return { summary: await text(suite.stdout), stops };
}

describe.skipIf(!hasShared)('as a client', () => {
  // The OAuth code is what --jitless could break, and the two revisions share it.
  test.each([
    ['2025-11-25', 18, false],
    ['2026-07-28', 32, true],
  ])('revision %s scores all %i (jitless: %s)', { timeout: 180_000 }, async (revision, scenarios, jitless) => {
    const suite = await (await import(sharedPath('tools/conformance.mjs'))).ensureSuite();
    const scored = parse(readFileSync(join(suite.root, 'requirements', `${revision}.yaml`), 'utf8')).client;
    const { summary, stops } = await runSuite(suite, revision, scored, await startDriver({ jitless }));

    const tallies = scored.map((name) => new RegExp(`^\\S+ ${name}: .*(?:\n {4}- .*)*`, 'm').exec(summary)?.[0]);
    const failed = scored.flatMap((name, index) =>
      /: [1-9]\d* passed, 0 failed/.test(tallies[index]) ? [] : { name, tally: tallies[index], stop: stops[name] },
    );
    expect({ failed, scored: scored.length }).toEqual({ failed: [], scored: scenarios });
  });
});
