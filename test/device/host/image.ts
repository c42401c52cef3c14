// A folder that stands for a device's root, and the commands and environments of the processes on it.
// The daemon's are read from the shipped init configuration.
import { cpSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { built, DAEMON_FILES } from '../../../ohos/tools/program.ts';
import { type NativeBuild, root } from './compile.ts';

interface InitConfig {
  jobs: { cmds: string[] }[];
  services: [{ path: string[]; env: { name: string; value: string }[]; socket: [{ name: string }] }];
}

export interface Identity {
  /** `remote` is an app on another device. */
  kind?: 'hap' | 'native' | 'shell' | 'remote';
  name: string;
  userId?: number;
  appIndex?: number;
  permissions?: string[];
}

const initConfig: InitConfig = JSON.parse(readFileSync(join(root, 'ohos/etc/ohmcp.cfg'), 'utf8'));
export const STATE_FOLDER = 'data/service/el1/public/ohmcp';

export function makeImage(folder: string): void {
  const made = initConfig.jobs.flatMap(({ cmds }) => cmds.map((command) => String(command.split(' ')[1])));
  for (const path of [...made, 'dev/unix/socket', 'system/bin']) mkdirSync(join(folder, path), { recursive: true });
  symlinkSync(process.execPath, join(folder, 'system/bin/ohmcpd'));
  for (const file of DAEMON_FILES) cpSync(built(file), join(folder, 'system/etc/ohmcp', file));
  cpSync(join(root, 'ohos/etc/config.json'), join(folder, 'system/etc/ohmcp/config.json'));
}

/** What init runs, with nothing in the environment but what its configuration lists. */
export function daemonLaunch(folder: string, native: NativeBuild): { argv: string[]; env: Record<string, string> } {
  const [{ path, env, socket }] = initConfig.services;
  const moved = (word: string): string => (word.startsWith('/') ? join(folder, word) : word);
  const { name } = socket[0];
  return {
    argv: [native.init, `OHOS_SOCKET_${name}`, moved(`/dev/unix/socket/${name}`), ...path.map(moved)],
    env: Object.fromEntries(env.map(({ name, value }) => [name, moved(value)])),
  };
}

export function callerEnvironment(folder: string, native: NativeBuild, identity: Identity): Record<string, string> {
  const { kind = 'hap', name, userId = 100, appIndex = 0, permissions = ['ohos.permission.ACCESS_OHMCP'] } = identity;
  return {
    ...native.env,
    HOST_ROOT: folder,
    HOST_MODULE: native.module,
    HOST_KIND: kind,
    HOST_NAME: name,
    HOST_USER: String(userId),
    HOST_INDEX: String(appIndex),
    HOST_PERMISSIONS: permissions.join(' '),
  };
}
