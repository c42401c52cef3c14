// The staging script, on a tree that has only the files which it edits, and the component that it leaves there.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { checkNodeBinary } from '../../ohos/tools/node-binary.ts';
import { temporaryFolder } from '../support/cleanup.ts';
import { hasProgram } from '../support/programs.ts';
import { runTool } from './host/run-tool.ts';

const PASSWD = 'base/startup/init/services/etc/passwd';
const DEFINITIONS = 'base/security/access_token/services/accesstokenmanager/permission_definitions.json';
const RESOURCES = 'base/global/system_resources/systemres/main/module.json';
const PRODUCT = 'vendor/hihope/rk3568/config.json';
const COMPONENT = 'foundation/ai/ohmcp';

const elf = (machine, ...marks) =>
  Buffer.concat([
    Buffer.from('\x7fELF\x02\x01'),
    Buffer.alloc(12),
    Buffer.of(machine, 0),
    Buffer.alloc(44),
    Buffer.from(marks.join()),
  ]);

function makeTree(changes = {}) {
  const tree = temporaryFolder();
  const files = {
    [PASSWD]: 'root:x:0:0:::/bin/false\n',
    'base/startup/init/services/etc/group': 'root:x:0:',
    [DEFINITIONS]: JSON.stringify({ definePermissions: [{ name: 'other' }] }, null, 4),
    [RESOURCES]: JSON.stringify({ module: { definePermissions: [{ name: 'other' }] } }, null, 4),
    [PRODUCT]: JSON.stringify({ subsystems: [{ subsystem: 'arkui', components: [] }] }, null, 2),
    node: elf(183, '.note.ohos.ident', 'NODE_OPTIONS'),
    ...changes,
  };
  for (const [file, content] of Object.entries(files)) {
    mkdirSync(dirname(join(tree, file)), { recursive: true });
    writeFileSync(join(tree, file), content);
  }
  return tree;
}

const stage = (tree) => runTool('stage', [tree, '--node', join(tree, 'node')]);
const filesOf = (tree) => readdirSync(tree, { recursive: true }).filter((file) => statSync(join(tree, file)).isFile());
const snapshot = (tree) =>
  Object.fromEntries(filesOf(tree).map((file) => [file, readFileSync(join(tree, file), 'latin1')]));

describe('a staged tree', () => {
  let tree: string;
  const read = (...parts) => readFileSync(join(tree, ...parts), 'utf8');
  const json = (...parts) => JSON.parse(read(...parts));
  const gnFiles = () => filesOf(tree).filter((file) => file.endsWith('BUILD.gn'));
  const listed = (file, keys) =>
    [...read(file).matchAll(new RegExp(`\\b(?:${keys}) = (\\[[^\\]]*\\]|"[^"]*")`, 'g'))].flatMap(([, list]) =>
      list.match(/(?<=")[^"\s,]+(?=")/g),
    );

  beforeAll(async () => {
    tree = makeTree();
    expect(await stage(tree)).toMatchObject({ status: 0, stdout: expect.stringContaining('--product-name rk3568') });
  });

  test('has the accounts, the permission, the component and the policy', () => {
    const permission = json(DEFINITIONS).definePermissions[1];
    expect(permission.name).toBe('ohos.permission.ACCESS_OHMCP');
    expect(json(RESOURCES).module.definePermissions).toEqual([{ name: 'other' }, permission]);
    expect(json(PRODUCT).subsystems[1]).toEqual({
      subsystem: 'ai',
      components: [{ component: 'ohmcp', features: [] }],
    });
    const types = read('base/security/selinux_adapter/sepolicy/ohos_policy/ai/ohmcp/public/ohmcp.te');
    for (const { uid, secon } of json(COMPONENT, 'ohos/etc/ohmcp.cfg').services) {
      expect(read(PASSWD)).toMatch(new RegExp(`^${uid}:x:\\d+:`, 'm'));
      expect(read(PASSWD, '../group')).toMatch(new RegExp(`^${uid}:x:\\d+:$`, 'm'));
      expect(types).toContain(`type ${secon.split(':')[2]},`);
    }
  });

  test('is the same when staged again', async () => {
    const before = snapshot(tree);
    expect((await stage(tree)).status).toBe(0);
    expect(snapshot(tree)).toEqual(before);
  });

  test.runIf(hasProgram('gn'))('has well-formed GN', () => {
    expect(gnFiles()).toHaveLength(4);
    for (const file of gnFiles())
      expect(execFileSync('gn', ['format', '--stdin'], { input: read(file), encoding: 'utf8' })).toBe(read(file));
  });

  test('has each file, target and component that GN and bundle.json name', () => {
    const { build, deps } = json(COMPONENT, 'bundle.json').component;
    const named = gnFiles().flatMap((file) =>
      listed(file, 'sources?|include_dirs').map((path) => join(tree, file, '..', path)),
    );
    expect(named.length).toBeGreaterThan(15);
    expect(named.filter((path) => !existsSync(path))).toEqual([]);
    const targets = gnFiles().flatMap((file) =>
      [...read(file).matchAll(/^ohos_\w+\("(.*)"\)/gm)].map(([, name]) => `//${dirname(file)}:${name}`),
    );
    expect(Object.values(build.group_type).flat().sort()).toEqual(targets.sort());
    const external = gnFiles().flatMap((file) => listed(file, '\\w*external_deps').map((label) => label.split(':')[0]));
    expect(new Set(deps.components)).toEqual(new Set(external));
  });

  test("keeps within init's limits, which init does not check", () => {
    for (const { name, path, env = [] } of json(COMPONENT, 'ohos/etc/ohmcp.cfg').services) {
      expect(name.length <= 32 && path.length < 20 && path.every((word) => word.length <= 200)).toBe(true);
      expect(env.filter(({ name, value }) => name.length >= 64 || value.length >= 128 || value === '')).toEqual([]);
    }
  });
});

test.each([
  ['an id that is taken', { [PASSWD]: 'other:x:6970:6970:::/bin/false\n' }, /gives id 6970 to other/],
  ['a broken product file', { [PRODUCT]: '{\n"subsystems": [' }, /config.json: line 2/],
  ["this machine's kind of Node", { node: elf(62, 'NODE_OPTIONS') }, /not built for arm64/],
])('refuses %s, and changes nothing', async (_, changes, message) => {
  const tree = makeTree(changes);
  const before = snapshot(tree);
  expect(await stage(tree)).toMatchObject({ status: 1, stderr: expect.stringMatching(message) });
  expect(snapshot(tree)).toEqual(before);
});

test.each([
  [Buffer.from('#!/bin/sh'), 'is not a 64-bit ELF program'],
  [elf(183, 'NODE_OPTIONS'), 'is not built for OpenHarmony'],
  [elf(183, '.note.ohos.ident'), 'is not Node.js'],
])('says what is wrong with binary %#', (node, fault) => {
  expect(() => checkNodeBinary(join(makeTree({ node }), 'node'))).toThrow(fault);
});
