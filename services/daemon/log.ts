import type { Logger } from '../core/host.ts';
import { RotatingFile } from './io/rotating-file.ts';
import type { Secrets } from './secrets.ts';

const LEVELS = ['debug', 'info', 'warn', 'error'] as const;
const LOG_FILE_BYTES = 2 * 1024 * 1024;

/** One JSON line for each event, on stderr or, if `OHMCP_LOG_FILE` is set, in that file and one older. */
export function createLogger(secrets: Secrets, defaultLevel = 'info'): Logger {
  const { LOG_LEVEL, OHMCP_LOG_FILE } = process.env;
  const wanted = (LOG_LEVEL ?? defaultLevel).toLowerCase();
  const named = LEVELS.findIndex((level) => wanted.startsWith(level));
  const lowest = { trace: 0, fatal: 3, silent: LEVELS.length }[wanted] ?? (named < 0 ? 1 : named);
  const file = OHMCP_LOG_FILE ? new RotatingFile(OHMCP_LOG_FILE, LOG_FILE_BYTES, 1) : undefined;

  function safe(_: string, value: unknown): unknown {
    const text = value instanceof Error ? (value.stack ?? value.message) : value;
    return typeof text === 'string' ? secrets.redact(text) : text;
  }

  const writer = (level: (typeof LEVELS)[number]) => (message: string, fields?: object) => {
    if (LEVELS.indexOf(level) < lowest) return;
    const line = `${JSON.stringify({ time: new Date(), level, message, ...fields }, safe)}\n`;
    try {
      if (file) file.append(line);
      else process.stderr.write(line);
    } catch {
      // A full disk must not end the calls, and there is nowhere left to report it.
    }
  };
  return { debug: writer('debug'), info: writer('info'), warn: writer('warn'), error: writer('error') };
}
