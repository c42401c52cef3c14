/** Writes dist/. Each file is replaced whole and the entry points last, so a running daemon is not disturbed. */
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, rmSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { CONFIG_SCHEMA } from '../../daemon/config/schema.ts';
import { writeAtomically } from '../../daemon/io/files.ts';
import { bundlePackage, bundleWhole, noticesFor } from './bundle.ts';
import { buildConsole } from './console.ts';
import { buildLexicon } from './lexicon.ts';

const DIST = 'dist';
const CHUNK = /-[0-9A-Z]{8}\.js$/;
/** A daemon that is still running may yet load a chunk of the build that it started from. */
const STALE_CHUNK_MS = 10 * 60_000;

const ENTRY_POINTS = {
  ohmcp: 'services/cli/main.ts',
  index: 'interfaces/node/index.ts',
  'sqlite-process': 'services/builtins/database/process.ts',
  'search-process': 'services/builtins/filesystem/search-process.ts',
};

mkdirSync(DIST, { recursive: true });
const [split, whole, page] = await Promise.all([
  bundlePackage(ENTRY_POINTS, DIST),
  bundleWhole('services/cli/device-main.ts', join(DIST, 'ohmcpd.cjs')),
  buildConsole(DIST),
  buildLexicon(DIST),
]);

const outputs = [...(split.outputFiles ?? []), ...(whole.outputFiles ?? [])];
for (const { path, contents } of outputs.sort((a, b) => Number(CHUNK.test(b.path)) - Number(CHUNK.test(a.path)))) {
  writeAtomically(path, contents, basename(path) === 'ohmcp.js' ? 0o755 : 0o644);
}
writeAtomically(join(DIST, 'config.schema.json'), `${JSON.stringify(CONFIG_SCHEMA, null, 2)}\n`, 0o644);
writeAtomically(join(DIST, 'THIRD-PARTY-NOTICES.txt'), noticesFor([split.metafile, page]), 0o644);

for (const name of readdirSync(DIST).filter((entry) => CHUNK.test(entry))) {
  const path = join(DIST, name);
  if (Date.now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0) > STALE_CHUNK_MS)
    rmSync(path, { force: true });
}

if (process.argv.includes('--types') || !existsSync(join(DIST, 'types'))) {
  const compiler = 'node_modules/typescript/bin/tsc';
  execFileSync(process.execPath, [compiler, '-p', 'interfaces/node'], { stdio: 'inherit' });
}
