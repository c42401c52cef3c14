/** Writes dist/. Each file is replaced whole and the entry points last, so a running daemon is not disturbed. */
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { CONFIG_SCHEMA } from '../../daemon/config/schema.ts';
import { writeAtomically } from '../../daemon/io/files.ts';
import { bundleSplit, bundleWhole, noticesFor } from './bundle.ts';
import { buildConsole } from './console.ts';
import { buildLexicon } from './lexicon.ts';

const DIST = 'dist';
const BIN = 'ohmcp.js';
const CHUNK = /-[0-9a-z]{8}\.js$/i;
/** A daemon that is still running may yet load a chunk of the build that it started from. */
const STALE_CHUNK_MS = 10 * 60_000;

const ENTRY_POINTS = {
  main: 'services/cli/main.ts',
  index: 'interfaces/node/index.ts',
  'sqlite-process': 'services/builtins/database/process.ts',
  'search-process': 'services/builtins/filesystem/search-process.ts',
};

mkdirSync(DIST, { recursive: true });
const [split, device, bin, page] = await Promise.all([
  bundleSplit(ENTRY_POINTS),
  bundleWhole('services/cli/device-main.ts', 'ohmcpd.cjs'),
  bundleWhole('services/cli/bin.ts', BIN),
  buildConsole(DIST),
  buildLexicon(DIST),
]);

const sources = [...split.flatMap((file) => file.sources), ...Object.keys(page.inputs)];
writeAtomically(join(DIST, 'THIRD-PARTY-NOTICES.txt'), noticesFor(sources), 0o644);
writeAtomically(join(DIST, 'config.schema.json'), `${JSON.stringify(CONFIG_SCHEMA, null, 2)}\n`, 0o644);
const chunksFirst = split.toSorted((a, b) => Number(CHUNK.test(b.name)) - Number(CHUNK.test(a.name)));
for (const { name, code } of [...chunksFirst, ...device, ...bin]) {
  writeAtomically(join(DIST, name), code, name === BIN ? 0o755 : 0o644);
}

for (const name of readdirSync(DIST).filter((entry) => CHUNK.test(entry))) {
  const path = join(DIST, name);
  if (Date.now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0) > STALE_CHUNK_MS)
    rmSync(path, { force: true });
}

if (process.argv.includes('--types') || !existsSync(join(DIST, 'types'))) {
  const compiler = 'node_modules/typescript/bin/tsc';
  execFileSync(process.execPath, [compiler, '-p', 'interfaces/node'], { stdio: 'inherit' });
}
