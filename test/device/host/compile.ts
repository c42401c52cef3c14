// Compiles the shipped C++ for this host, from the sources and defines that its GN files name.
// Each distinct input is compiled once, into build/native.
import { execFile, execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';

export const root = join(import.meta.dirname, '../../..');
export const nodeHeaders = join(process.execPath, '../../include/node');

const DOUBLES = join(import.meta.dirname, 'native');
const ADDON_API = join(root, 'node_modules/node-addon-api');
const HEADER_FOLDERS = ['interfaces/innerkits/include', 'interfaces/innerkits/src', 'services/ability/src', 'napi/src'];
const PLATFORM_HEADERS =
  'hilog/log if_system_ability_manager ipc_skeleton iremote_broker iremote_proxy iremote_stub iservice_registry system_ability unique_fd';
const STRICT = ['-std=c++17', '-fPIC', '-fno-exceptions', '-fno-rtti', '-Wall', '-Wextra', '-Werror'];
const FLAVOURS = {
  sanitized: ['-g1', '-fsanitize=address,undefined', '-fno-sanitize-recover=all'],
  optimized: ['-O2'],
};

export interface NativeBuild {
  /** The NAPI module, with the InnerKit, the ability and the platform's doubles linked in. */
  module: string;
  nativeService: string;
  init: string;
  /** What a process needs in order to load `module`. */
  env: Record<string, string>;
}

/** The strings that a GN file lists under `key`. */
export function gnList(folder: string, key: string): string[] {
  const text = readFileSync(join(root, folder, 'BUILD.gn'), 'utf8');
  const lists = [...text.matchAll(new RegExp(`\\b${key} = (\\[[^\\]]*\\]|"[^"]*")`, 'g'))].map((match) => match[1]);
  return [...lists.join().matchAll(/"([^"]*)"/g)].map((match) => String(match[1]));
}

const sourcesOf = (folder: string): string[] => gnList(folder, 'sources').map((file) => join(root, folder, file));
const compiler = (args: string[]): Promise<unknown> => promisify(execFile)('g++', args);

async function compileInto(out: string, flags: string[]): Promise<void> {
  mkdirSync(join(out, 'hilog'), { recursive: true });
  for (const name of PLATFORM_HEADERS.split(' ')) writeFileSync(join(out, `${name}.h`), '#include "openharmony.h"\n');
  const includes = [out, DOUBLES, join(root, 'interfaces/innerkits/include'), ADDON_API, nodeHeaders];
  const options = [...flags, ...includes.map((folder) => `-I${folder}`)];
  const objects = (sources: string[]): Promise<string[]> =>
    Promise.all(
      sources.map(async (source) => {
        const object = join(out, `${basename(source)}.o`);
        await compiler([...options, '-c', source, '-o', object]);
        return object;
      }),
    );
  const [system, napi, service] = await Promise.all([
    objects([...sourcesOf('interfaces/innerkits'), ...sourcesOf('services/ability'), join(DOUBLES, 'services.cpp')]),
    objects(sourcesOf('napi')),
    objects([join(DOUBLES, 'native_service.cpp')]),
    compiler([...STRICT, join(DOUBLES, 'init.cpp'), '-o', join(out, 'init')]),
  ]);
  const link = [...flags, '-pthread', '-Wl,--wrap=connect', ...system];
  await compiler([...link, ...napi, '-shared', '-o', join(out, 'ohmcp.node')]);
  await compiler([...link, ...service, '-o', join(out, 'native_service')]);
}

/** Test files run side by side. The one that binds an abstract socket builds, and a crash releases that lock. */
async function buildOnce(out: string, build: (scratch: string) => Promise<void>): Promise<void> {
  while (!existsSync(out)) {
    const lock = createServer().listen(`\0ohmcp-${basename(out)}`);
    const isMine = await once(lock, 'listening').catch(() => sleep(100, false));
    if (!isMine) continue;
    try {
      if (existsSync(out)) return;
      await build(`${out}.partial`);
      renameSync(`${out}.partial`, out);
    } finally {
      lock.close();
    }
  }
}

export async function compileNative(flavour: keyof typeof FLAVOURS): Promise<NativeBuild> {
  const flags = [...STRICT, ...FLAVOURS[flavour], ...gnList('napi', 'defines').map((name) => `-D${name}`)];
  const inputs = [...HEADER_FOLDERS.map((folder) => join(root, folder)), DOUBLES]
    .flatMap((folder) => readdirSync(folder).map((file) => join(folder, file)))
    .concat(import.meta.filename, join(ADDON_API, 'package.json'));
  const hash = createHash('sha256').update(flags.join());
  for (const file of inputs) hash.update(readFileSync(file));
  const out = join(root, 'build/native', `${flavour}-${hash.digest('hex').slice(0, 12)}`);

  await buildOnce(out, (scratch) => compileInto(scratch, flags));
  // Node itself is not instrumented, so the sanitizer's runtime has to be loaded ahead of it.
  const preload = (): string => execFileSync('g++', ['-print-file-name=libasan.so'], { encoding: 'utf8' }).trim();
  return {
    module: join(out, 'ohmcp.node'),
    nativeService: join(out, 'native_service'),
    init: join(out, 'init'),
    env:
      flavour === 'sanitized'
        ? { LD_PRELOAD: preload(), LSAN_OPTIONS: `suppressions=${join(DOUBLES, 'leaks.txt')}` }
        : {},
  };
}
