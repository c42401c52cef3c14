import { existsSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';

/** Whether a command line has a relative path to something in `folder`, and so must run there. */
export function namesFileIn(folder: string, [command = '', ...args]: readonly string[]): boolean {
  const paths = [/[\\/]/.test(command) ? command : '', ...args.map((word) => word.replace(/^--[\w-]+=/, ''))];
  return paths.some((path) => path !== '' && !isAbsolute(path) && existsSync(join(folder, path)));
}
