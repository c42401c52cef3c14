// The configuration on a device. The daemon watches it, so an edit takes effect in open sessions.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Device } from './hdc.ts';
import { JsonFile } from './json-file.ts';
import { Refusal } from './program.ts';

const CONFIG = '/data/service/el1/public/ohmcp/config.json';
const SAVED = `${CONFIG}.before-test`;

export interface App {
  bundle: string;
  userId?: number;
}

export interface Grant {
  allow?: string[];
  deny?: string[];
  provide?: boolean;
  approve?: boolean;
}

type Agent = Partial<App> & Grant & { appIndex?: number };
export type Config = JsonFile<{ agents?: Record<string, Agent> }>;

export async function withFolder<T>(body: (folder: string) => Promise<T>): Promise<T> {
  const folder = mkdtempSync(join(tmpdir(), 'ohmcp-'));
  return body(folder).finally(() => rmSync(folder, { recursive: true, force: true }));
}

export function readConfig(device: Device): Promise<Config> {
  return withFolder(async (folder) => {
    if (await device.has(SAVED)) throw new Refusal(`A test was cut off. On the device, run: mv ${SAVED} ${CONFIG}`);
    await device.receive(CONFIG, join(folder, 'config.json'));
    return new JsonFile(join(folder, 'config.json'), CONFIG);
  });
}

/** By a rename, so that the daemon never sees half a file or one that it cannot read. */
export function writeConfig(device: Device, text: string): Promise<void> {
  return withFolder(async (folder) => {
    const next = `${CONFIG}.new`;
    writeFileSync(join(folder, 'config.json'), text);
    await device.send(join(folder, 'config.json'), next);
    await device.shell(`chown ohmcp:ohmcp ${next} && chmod 600 ${next} && mv ${next} ${CONFIG}`);
  });
}

/** The real configuration waits on the device while `body` runs, so it outlasts a pulled cable. */
export async function withConfig<T>(device: Device, text: string, body: () => Promise<T>): Promise<T> {
  // Ctrl-C still ends hdc, and so `body`.
  process.once('SIGINT', () => {});
  await device.shell(`cp -p ${CONFIG} ${SAVED}`);
  return writeConfig(device, text)
    .then(body)
    .finally(() => device.shell(`mv ${SAVED} ${CONFIG}`));
}

const agentOf = (config: Config, { bundle, userId }: App): [name: string, agent: Agent] | undefined =>
  Object.entries(config.value.agents ?? {}).find(
    ([, agent]) => agent.bundle === bundle && agent.userId === userId && agent.appIndex === undefined,
  );

/** Adds to what the app has, and gives its agent. */
export function addGrant(config: Config, app: App, grant: Grant): Agent {
  const [name, agent] = agentOf(config, app) ?? [unusedName(config, app), undefined];
  const changes: Grant = {};
  for (const list of ['allow', 'deny'] as const) {
    if (grant[list]?.length) changes[list] = [...new Set([...(agent?.[list] ?? []), ...grant[list]])];
  }
  for (const role of ['provide', 'approve'] as const) if (grant[role]) changes[role] = true;
  if (!agent) config.set(['agents', name], app);
  for (const [key, value] of Object.entries(changes)) config.set(['agents', name, key], value);
  return { ...(agent ?? app), ...changes };
}

export function removeGrant(config: Config, app: App): void {
  const [name] = agentOf(config, app) ?? [];
  if (!name)
    throw new Refusal(`${app.bundle} has no grant for ${app.userId === undefined ? 'all users' : 'that user'}.`);
  config.set(['agents', name], undefined);
}

function unusedName(config: Config, { bundle, userId }: App): string {
  const name = userId === undefined ? bundle : `${bundle}-${userId}`;
  if (config.value.agents?.[name]) throw new Refusal(`Another caller's agent is named ${name}. Edit ${CONFIG}.`);
  return name;
}
