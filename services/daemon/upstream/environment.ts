import { homedir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';

/** What any program needs to run, to reach the network and to open a window. Nothing else is inherited. */
const INHERITED = new RegExp(
  `^(?:${[
    'HOME|USER|LOGNAME|SHELL|TERM|TZ|TMPDIR|LANG|LANGUAGE|LC_\\w+|XDG_\\w+|DISPLAY|WAYLAND_DISPLAY|XAUTHORITY',
    '(?:HTTPS?|ALL|NO)_PROXY|NODE_EXTRA_CA_CERTS|SSL_CERT_(?:FILE|DIR)|REQUESTS_CA_BUNDLE',
    'APPDATA|LOCALAPPDATA|COMSPEC|HOMEDRIVE|HOMEPATH|PATHEXT|PROCESSOR_ARCHITECTURE|PROGRAMDATA|PROGRAMFILES',
    'SYSTEMDRIVE|SYSTEMROOT|TEMP|TMP|USERNAME|USERPROFILE|WINDIR',
  ].join('|')})$`,
  'i',
);

const USER_BINS = ['.local/bin', '.cargo/bin', '.volta/bin', '.bun/bin', '.deno/bin', '.asdf/shims', '.pyenv/shims'];
const SYSTEM_BINS = ['/opt/homebrew/bin', '/usr/local/bin', '/usr/bin', '/bin', '/snap/bin'];

/** The environment of a child. A desktop app's PATH is short, so the usual homes of `npx` and `uvx` are added. */
export function childEnvironment(own: Record<string, string | undefined> = {}): NodeJS.ProcessEnv {
  const folders = [
    ...(process.env.PATH?.split(delimiter) ?? []),
    dirname(process.execPath),
    ...USER_BINS.map((folder) => join(homedir(), folder)),
    ...(process.platform === 'win32' ? [] : SYSTEM_BINS),
  ];
  const inherited = Object.entries(process.env).filter(([name]) => INHERITED.test(name));
  return { ...Object.fromEntries(inherited), PATH: [...new Set(folders.filter(Boolean))].join(delimiter), ...own };
}
