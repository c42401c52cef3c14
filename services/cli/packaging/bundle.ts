import { readdirSync, readFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { join } from 'node:path';
import { Ajv } from 'ajv';
import standalone from 'ajv/dist/standalone/index.js';
import { type BuildOptions, build, type Metafile, type Plugin } from 'esbuild';
import manifest from '../../../package.json' with { type: 'json' };
import { CONFIG_SCHEMA } from '../../daemon/config/schema.ts';

/**
 * Importing one of Node's modules as an ES module evaluates all its lazy members. That costs start-up time and
 * memory, and under --jitless on Node 22 it is fatal, since one of `node:http`'s needs WebAssembly.
 */
const requireBuiltins: Plugin = {
  name: 'require-builtins',
  setup(bundler) {
    bundler.onResolve({ filter: /^[a-z][\w:/]*$/ }, ({ path, kind }) =>
      isBuiltin(path) && kind !== 'require-call' ? { path, namespace: kind } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: 'import-statement' }, ({ path }) => ({
      contents: `module.exports = require(${JSON.stringify(path)});`,
    }));
    // A chunk of its own must name its exports.
    bundler.onLoad({ filter: /./, namespace: 'dynamic-import' }, ({ path }) => {
      const members = Object.entries(Object.getOwnPropertyDescriptors(process.getBuiltinModule(path)));
      const eager = members.filter(([, { get, enumerable }]) => enumerable && !get).map(([name]) => name);
      return {
        contents: `const all = require(${JSON.stringify(path)}); export default all; export const { ${eager} } = all;`,
      };
    });
  },
};

const precompileConfigSchema: Plugin = {
  name: 'precompile-config-schema',
  setup(bundler) {
    bundler.onLoad({ filter: /config[\\/]is-valid\.ts$/ }, () => {
      const ajv = new Ajv({ strict: false, messages: false, code: { source: true, esm: true } });
      return { contents: standalone.default(ajv, ajv.compile(CONFIG_SCHEMA)) };
    });
  },
};

const COMMON: BuildOptions = {
  bundle: true,
  platform: 'node',
  target: 'node20.19',
  mainFields: ['module', 'main'],
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  legalComments: 'none',
  plugins: [requireBuiltins, precompileConfigSchema],
  metafile: true,
  write: false,
  external: [...Object.keys(manifest.optionalDependencies), 'bufferutil', 'utf-8-validate'],
  logLevel: 'warning',
};

/** The package: ES modules, split so that what is optional loads on first use. */
export function bundlePackage(entryPoints: Record<string, string>, outdir: string): ReturnType<typeof build> {
  return build({
    ...COMMON,
    entryPoints,
    outdir,
    format: 'esm',
    splitting: true,
    chunkNames: '[name]-[hash]',
    banner: { js: 'const require = process.getBuiltinModule("node:module").createRequire(import.meta.url);' },
  });
}

/** One CommonJS file, for a system image. */
export function bundleWhole(entryPoint: string, outfile: string): ReturnType<typeof build> {
  return build({
    ...COMMON,
    entryPoints: [entryPoint],
    outfile,
    format: 'cjs',
    supported: { 'dynamic-import': true },
    define: {
      'import.meta.url': '__moduleUrl',
      'import.meta.dirname': '__dirname',
      'import.meta.filename': '__filename',
    },
    banner: { js: '"use strict"; const __moduleUrl = require("node:url").pathToFileURL(__filename).href;' },
  });
}

/** The licences of the libraries inside a bundle, which must travel with it. */
export function noticesFor(bundles: (Metafile | undefined)[]): string {
  const inputs = bundles.flatMap((bundle) => Object.keys(bundle?.inputs ?? {}));
  const folders = inputs.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []);
  const notices = [...new Set(folders)].sort().map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
    const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
    return `${name} ${version} (${license})\n\n${file ? readFileSync(join(folder, file), 'utf8').trim() : ''}`;
  });
  return `${notices.join(`\n\n${'-'.repeat(80)}\n\n`)}\n`;
}
