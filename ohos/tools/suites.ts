// Runs the app's hypium suites on a device. The servers that they call run on this machine, behind a daemon of their own.
import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { addGrant, readConfig, withConfig, withFolder } from './device-config.ts';
import type { Device } from './hdc.ts';
import { built, projectPath, Refusal } from './program.ts';

export const BUNDLE = 'org.ohmcp.trips';
export const SUITE_GRANT = { allow: ['*'], provide: true };
const CASE_TIMEOUT_MS = 30_000;

const node = (...args: string[]): object => ({ command: process.execPath, args });

export const suiteServers = (): Record<string, object> => ({
  everything: node(projectPath('node_modules/@modelcontextprotocol/server-everything/dist/index.js')),
  amap: node(built('ohmcp.js'), 'demo', '--server', 'amap'),
  calendar: node(built('ohmcp.js'), 'demo', '--server', 'calendar'),
});

/** The number of cases that passed. hypium's own result code is 0 even when a case throws. */
export function passesIn(output: string): number {
  const [, failures, errors, passes] = /Tests run: \d+, Failure: (\d+), Error: (\d+), Pass: (\d+)/.exec(output) ?? [];
  if (failures === '0' && errors === '0' && passes !== '0') return Number(passes);
  throw new Refusal(`${output}\nThe suites ${passes === undefined ? 'gave no result' : 'did not pass'}.`);
}

function withDaemon<T>(config: object, body: (port: string) => Promise<T>): Promise<T> {
  return withFolder(async (home) => {
    writeFileSync(join(home, 'config.json'), JSON.stringify(config));
    const env = { ...process.env, OHMCP_HOME: home, LOG_LEVEL: 'error' };
    const daemon = spawn(process.execPath, [built('ohmcp.js'), 'serve', '--port', '0'], {
      env,
      stdio: ['ignore', 'ignore', 'inherit'],
    });
    const exited = once(daemon, 'exit');
    try {
      const record = join(home, 'daemon.json');
      while (!existsSync(record)) {
        if (daemon.exitCode !== null) throw new Refusal('The daemon on this machine did not start.');
        await sleep(20);
      }
      return await body(new URL(JSON.parse(readFileSync(record, 'utf8')).url).port);
    } finally {
      daemon.kill();
      await exited;
    }
  });
}

type AaTest = (parameters?: Record<string, string>) => Promise<string>;

const newToken = (): string => randomBytes(24).toString('hex');

function overWebSocket(device: Device, aaTest: AaTest): Promise<string> {
  const token = newToken();
  const config = { mcpServers: suiteServers(), agents: { [BUNDLE]: { token, ...SUITE_GRANT } } };
  return withDaemon(config, (port) =>
    device.withReversePort(port, () => aaTest({ url: `ws://127.0.0.1:${port}/ws`, token })),
  );
}

/**
 * A device starts no servers, so it reaches each over HTTP, with a token that shows that server alone under its own
 * tool names. Its configuration is put back afterwards.
 */
async function overSystemService(device: Device, aaTest: AaTest): Promise<string> {
  const servers = Object.entries(suiteServers()).map(([name, entry]) => ({ name, entry, token: newToken() }));
  const here = {
    mcpServers: Object.fromEntries(servers.map(({ name, entry }) => [name, { ...entry, prefix: '' }])),
    agents: Object.fromEntries(servers.map(({ name, token }) => [name, { token, allow: [`${name}.*`] }])),
  };
  const config = await readConfig(device);
  addGrant(config, { bundle: BUNDLE }, SUITE_GRANT);
  return withDaemon(here, (port) =>
    device.withReversePort(port, () => {
      for (const { name, token } of servers) {
        config.set(['mcpServers', name], {
          url: `http://127.0.0.1:${port}/mcp`,
          headers: { Authorization: `Bearer ${token}` },
        });
      }
      return withConfig(device, config.text, aaTest);
    }),
  );
}

/** What `aa test` printed. `parameters` reach the suites. */
export function runSuites(device: Device, stock: boolean, parameters: Record<string, string> = {}): Promise<string> {
  const aaTest: AaTest = (more) => {
    const all = { unittest: 'OpenHarmonyTestRunner', timeout: CASE_TIMEOUT_MS, ...parameters, ...more };
    const words = Object.entries(all).map(([name, value]) => `-s ${name} ${value}`);
    return device.shell(`aa test -b ${BUNDLE} -m entry_test ${words.join(' ')}`);
  };
  return (stock ? overWebSocket : overSystemService)(device, aaTest);
}
