import { createInterface } from 'node:readline';
import { plain } from './text.ts';

/** Whether a person is there to answer. */
export function canAsk(): boolean {
  return Boolean(process.stdin.isTTY && process.stderr.isTTY);
}

/** One line from the person at the terminal; empty if nobody is there or they end the input. Ctrl+C interrupts. */
export async function ask(question: string): Promise<string> {
  if (!canAsk()) return '';
  const lines = createInterface({ input: process.stdin, output: process.stderr });
  lines.on('SIGINT', () => process.kill(process.pid, 'SIGINT'));
  const answer = await new Promise<string>((resolve) => {
    lines.once('close', () => resolve('')).question(`${plain(question)} `, resolve);
  });
  lines.close();
  return answer.trim();
}

/** Anything but a yes is a no. */
export async function confirm(question: string): Promise<boolean> {
  return /^y(es)?$/i.test(await ask(`${question} [y/N]`));
}
