import { duration, oneLine } from './text.ts';

const FRAMES = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
const FRAME_MS = 100;
/** Work that ends sooner shows nothing. */
const QUIET_MS = 300;
const CLEAR_LINE = '\r\x1b[K';
/** Wrapping is off while the line is drawn, so that a long one can still be cleared. */
const [WRAP_OFF, WRAP_ON] = ['\x1b[?7l', '\x1b[?7h'];

/** Shows a line on stderr while `work` runs, if that is a terminal. `work` may change the line, and prints nothing. */
export async function withProgress<T>(label: string, work: (say: (label: string) => void) => Promise<T>): Promise<T> {
  const started = Date.now();
  let current = label;
  let frame = 0;
  const timer = setInterval(() => {
    const elapsed = Date.now() - started;
    if (elapsed < QUIET_MS || !process.stderr.isTTY || process.env.TERM === 'dumb') return;
    const line = `${FRAMES[frame++ % FRAMES.length]} ${oneLine(current)} (${duration(elapsed)})`;
    process.stderr.write(CLEAR_LINE + WRAP_OFF + line + WRAP_ON);
  }, FRAME_MS);
  try {
    return await work((next) => {
      current = next;
    });
  } finally {
    clearInterval(timer);
    if (frame > 0) process.stderr.write(CLEAR_LINE);
  }
}
