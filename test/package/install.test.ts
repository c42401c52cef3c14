// The package as a user gets it: installed outside the checkout, and run where there is no compiler.
import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { temporaryFolder } from '../support/cleanup.ts';
import { projectRoot } from '../support/shared.ts';

const run = promisify(execFile);

// npm hands its own settings to scripts, and they would point a nested npm back at the checkout.
const npmEnv = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^npm_(package|lifecycle|config_(loglevel|(local_)?prefix))/.test(name),
  ),
);
const npm = (cwd, ...args) =>
  run('npm', [...args, '--no-audit', '--no-fund', '--prefer-offline'], { cwd, env: npmEnv });

/** Packs what is built already: building again would rewrite dist/ under the other suites. */
async function packed() {
  const folder = temporaryFolder();
  const { stdout } = await npm(projectRoot, 'pack', '--ignore-scripts', '--json', '--pack-destination', folder);
  return join(folder, JSON.parse(stdout)[0].filename);
}

async function expectUsable(source) {
  const project = temporaryFolder();
  writeFileSync(join(project, 'package.json'), '{"private": true}');
  await npm(project, 'install', source);
  for (const compiler of ['typescript', 'esbuild', 'tsx'])
    expect(existsSync(join(project, 'node_modules', compiler))).toBe(false);

  const onlyNode = join(project, 'path');
  mkdirSync(onlyNode);
  symlinkSync(process.execPath, join(onlyNode, 'node'));
  const options = { cwd: project, env: { PATH: onlyNode, HOME: project, OHMCP_HOME: temporaryFolder() } };
  const bin = join(project, 'node_modules/.bin/ohmcp');
  expect((await run(bin, ['demo'], options)).stdout).toMatch(/Suzhou|苏州/);
  expect((await run('node', ['--jitless', bin, 'demo'], options)).stdout).toMatch(/Suzhou|苏州/);
  const script = 'import { connect } from "ohmcp"; console.log(typeof connect)';
  expect((await run('node', ['--input-type=module', '--eval', script], options)).stdout).toBe('function\n');
  for (const file of ['dist/config.schema.json', 'dist/types/interfaces/node/index.d.ts']) {
    expect(existsSync(join(project, 'node_modules/ohmcp', file)), file).toBe(true);
  }
}

test('installed from npm pack', { timeout: 180_000 }, async () => expectUsable(await packed()));

test.skipIf(!existsSync(join(projectRoot, '.git')))(
  'installed from a git URL of the last commit',
  { timeout: 300_000 },
  () => expectUsable(`git+${pathToFileURL(projectRoot)}`),
);
