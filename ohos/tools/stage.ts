// npm run stage -- TREE --node FILE: puts ohmcp into an OpenHarmony source tree, ready for build.sh.
import { chmodSync, cpSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { Command } from 'commander';
import manifest from '../bundle.json' with { type: 'json' };
import { checkNodeBinary } from './node-binary.ts';
import { built, DAEMON_FILES, projectPath, runProgram, typedPath } from './program.ts';
import { editedFiles } from './tree-edits.ts';

const SOURCES = ['interfaces/innerkits', 'napi', 'services/ability', 'ohos/BUILD.gn', 'ohos/etc', 'ohos/sa_profile'];
// The build takes in all that lies here. Setting selinux_adapter_build_path instead would drop the product's policy.
const POLICY = 'base/security/selinux_adapter/sepolicy/ohos_policy/ai/ohmcp';

/** Where each file or folder of the component comes from. */
function componentFiles(node: string): Record<string, string> {
  const addonApi = projectPath('node_modules/node-addon-api');
  const headers = readdirSync(addonApi).filter((name) => /\.h$|^LICENSE/.test(name));
  return {
    ...Object.fromEntries([...SOURCES, 'LICENSE'].map((path) => [path, projectPath(path)])),
    ...Object.fromEntries(headers.map((name) => [`prebuilt/node-addon-api/${name}`, join(addonApi, name)])),
    ...Object.fromEntries(DAEMON_FILES.map((name) => [`prebuilt/${name}`, built(name)])),
    'bundle.json': projectPath('ohos/bundle.json'),
    'prebuilt/ohmcpd': node,
  };
}

function stage(tree: string, node: string, product: string): void {
  checkNodeBinary(node);
  const files = componentFiles(node);
  const edited = editedFiles(tree, product);

  const component = join(tree, manifest.segment.destPath);
  // The staged binary may be the very one that was given, so only what is copied from the project is cleared.
  for (const stale of [...SOURCES.map((path) => join(component, path)), join(tree, POLICY)]) {
    rmSync(stale, { recursive: true, force: true });
  }
  for (const [path, source] of Object.entries(files)) {
    const target = join(component, path);
    if (source !== target) cpSync(source, target, { recursive: true, dereference: true });
  }
  chmodSync(join(component, 'prebuilt/ohmcpd'), 0o755);
  cpSync(projectPath('ohos/sepolicy'), join(tree, POLICY), { recursive: true });
  for (const [path, text] of edited) writeFileSync(path, text);

  console.log(`Staged in ${component}. In ${tree}, run:`);
  console.log(`  ./build.sh --product-name ${basename(product)} --target-cpu arm64`);
}

await runProgram(
  new Command('npm run stage --')
    .argument('<tree>', 'the root of an OpenHarmony 6.0 source tree', typedPath)
    .requiredOption('--node <file>', 'Node.js 22.17 or later, built for OpenHarmony on arm64', typedPath)
    .option('--product <folder>', "the folder of the product's config.json, within the tree", 'vendor/hihope/rk3568')
    .action((tree, { node, product }) => stage(tree, node, product)),
);
