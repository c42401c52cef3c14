/** The daemon as a service of its user, for each service manager. */
import { homedir, userInfo } from 'node:os';
import { join } from 'node:path';

export interface Service {
  words: string[];
  env: Record<string, string>;
  log: string;
}

export interface Manager {
  file: string;
  describe(service: Service): string;
  /** Commands, in order. */
  start: string[][];
  stop: string[];
  advice: string;
}

const LABEL = 'ohmcp';
/** Longer than the daemon lets calls in flight go on. */
const STOP_SECONDS = 30;

function systemd(): Manager {
  const control = (...args: string[]): string[] => ['systemctl', '--user', ...args];
  const quoted = (text: string): string => JSON.stringify(text).replaceAll('%', '%%');
  const argument = (word: string, index: number): string => quoted(index > 0 ? word.replace(/\$/g, '$$$$') : word);
  return {
    file: join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'systemd/user', `${LABEL}.service`),
    describe: ({ words, env }) => `[Unit]
Description=ohmcp, the MCP service of this machine

[Service]
ExecStart=${words.map(argument).join(' ')}
${Object.entries(env)
  .map(([name, value]) => `Environment=${quoted(`${name}=${value}`)}`)
  .join('\n')}
Restart=on-failure
RestartSec=5
# A mistake in the configuration does not mend itself.
RestartPreventExitStatus=2
# The daemon lets calls finish and then stops its servers itself.
KillMode=mixed
TimeoutStopSec=${STOP_SECONDS}

[Install]
WantedBy=default.target
`,
    start: [control('daemon-reload'), control('enable', LABEL), control('restart', LABEL)],
    stop: control('disable', '--now', LABEL),
    advice: `Its log: journalctl --user -u ${LABEL}\nTo keep it running after you log out: loginctl enable-linger`,
  };
}

function launchd(): Manager {
  const domain = `gui/${userInfo().uid}`;
  const file = join(homedir(), 'Library/LaunchAgents', `${LABEL}.plist`);
  const string = (text: string): string =>
    `<string>${text.replace(/[&<>]/g, (mark) => `&#${mark.charCodeAt(0)};`)}</string>`;
  return {
    file,
    describe: ({ words, env, log }) => `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key>${string(LABEL)}
  <key>ProgramArguments</key>
  <array>
    ${words.map(string).join('\n    ')}
  </array>
  <key>EnvironmentVariables</key>
  <dict>
    ${Object.entries({ ...env, OHMCP_LOG_FILE: log })
      .map(([name, value]) => `<key>${name}</key>${string(value)}`)
      .join('\n    ')}
  </dict>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
  <key>ExitTimeOut</key><integer>${STOP_SECONDS}</integer>
</dict>
</plist>
`,
    start: [['launchctl', 'bootstrap', domain, file]],
    stop: ['launchctl', 'bootout', `${domain}/${LABEL}`],
    advice: 'Its log: ohmcp logs --daemon',
  };
}

export const MANAGERS = { systemd, launchd };
