// Installs and builds a checkout, if that is needed. Plain JavaScript, since it runs before anything is installed.
import { execSync } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';

const modified = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const run = (command) => execSync(command, { stdio: ['ignore', 2, 2] });

const sources = ['services', 'interfaces/node'].flatMap((folder) =>
  readdirSync(folder, { recursive: true }).map((entry) => join(folder, entry)),
);

// Installing also builds, through the "prepare" script.
if (modified('node_modules/.package-lock.json') < modified('package-lock.json')) run('npm ci --include=dev');
if (['package.json', ...sources].some((path) => modified(path) > modified('dist/ohmcp.js'))) run('npm run -s prepare');
