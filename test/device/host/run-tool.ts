import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { root } from './compile.ts';

/** Runs `npm run stage` or `npm run device` to its end: {status, stdout, stderr}. */
export async function runTool(name, args, env = {}) {
  const argv = ['--import', 'tsx', join(root, `ohos/tools/${name}.ts`), ...args];
  const child = spawn(process.execPath, argv, { cwd: root, env: { ...process.env, ...env } });
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')]);
  return { status, stdout, stderr };
}
