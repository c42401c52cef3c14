// The changes that ohmcp needs in files of other components. Each gives the file's new text and writes nothing,
// so a refusal leaves the tree as it was. Applying one twice changes nothing.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import permission from '../permission.json' with { type: 'json' };
import { JsonFile } from './json-file.ts';
import { Refusal } from './program.ts';

/** Each is both a user and a group. init takes ids up to 6999. */
const ACCOUNTS = { ohmcp: 6970, ohmcp_sa: 6971 };

type Edit = (path: string) => string;
type Permissions = { definePermissions: { name: string }[] };
type Product = { subsystems?: { subsystem: string; components: { component: string }[] }[] };

const addAccounts =
  (lineOf: (name: string, id: number) => string): Edit =>
  (path) => {
    const lines = readFileSync(path, 'utf8').trimEnd().split('\n');
    for (const [name, id] of Object.entries(ACCOUNTS)) {
      const entries = lines.map((line) => line.split(':'));
      if (entries.some(([holder]) => holder === name)) continue;
      const taken = entries.find((fields) => fields[2] === String(id));
      if (taken) throw new Refusal(`${path} gives id ${id} to ${taken[0]}. Add ${name} there with a free id.`);
      lines.push(lineOf(name, id));
    }
    return `${lines.join('\n')}\n`;
  };

const addPermission =
  (parent?: 'module'): Edit =>
  (path) => {
    const file = new JsonFile<Permissions & { module: Permissions }>(path);
    const { definePermissions } = parent ? file.value[parent] : file.value;
    if (!definePermissions.some(({ name }) => name === permission.name)) {
      file.set([...(parent ? [parent] : []), 'definePermissions', -1], permission);
    }
    return file.text;
  };

const addComponent: Edit = (path) => {
  const file = new JsonFile<Product>(path);
  const { subsystems } = file.value;
  if (!subsystems) throw new Refusal(`${path} is not a product's config.json: it lists no subsystems.`);
  const component = { component: 'ohmcp', features: [] };
  const index = subsystems.findIndex(({ subsystem }) => subsystem === 'ai');
  if (index < 0) file.set(['subsystems', -1], { subsystem: 'ai', components: [component] });
  else if (!subsystems[index]?.components.some(({ component }) => component === 'ohmcp')) {
    file.set(['subsystems', index, 'components', -1], component);
  }
  return file.text;
};

/** New texts by path. `product` is the product's folder within the tree. */
export function editedFiles(tree: string, product: string): [path: string, text: string][] {
  const edits: Record<string, Edit> = {
    'base/startup/init/services/etc/passwd': addAccounts((name, id) => `${name}:x:${id}:${id}:::/bin/false`),
    'base/startup/init/services/etc/group': addAccounts((name, id) => `${name}:x:${id}:`),
    'base/security/access_token/services/accesstokenmanager/permission_definitions.json': addPermission(),
    'base/global/system_resources/systemres/main/module.json': addPermission('module'),
    [join(product, 'config.json')]: addComponent,
  };
  return Object.entries(edits).map(([file, edit]) => {
    const path = join(tree, file);
    if (!existsSync(path)) throw new Refusal(`${tree} has no ${file}. Is it the root of an OpenHarmony 6.0 tree?`);
    return [path, edit(path)];
  });
}
