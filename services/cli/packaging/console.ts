import { join } from 'node:path';
import { build, type Metafile } from 'esbuild';
import { writeAtomically } from '../../daemon/io/files.ts';

const PAGE = 'services/console/page';

/** Writes the console's three files, and tells which libraries are in them. */
export async function buildConsole(dist: string): Promise<Metafile> {
  const { outputFiles, metafile } = await build({
    entryPoints: ['main.tsx', 'main.css', 'index.html'].map((name) => join(PAGE, name)),
    outdir: join(dist, 'console'),
    loader: { '.html': 'copy', '.svg': 'dataurl' },
    bundle: true,
    format: 'esm',
    target: ['chrome114', 'firefox121', 'safari17'],
    minify: true,
    legalComments: 'none',
    metafile: true,
    write: false,
    logLevel: 'warning',
  });
  for (const { path, contents } of outputFiles) writeAtomically(path, contents, 0o644);
  return metafile;
}
