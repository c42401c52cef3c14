// The hvigor project, as far as it can be checked without hvigor.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv } from 'ajv';
import { transformSync } from 'esbuild';
import JSON5 from 'json5';
import { describe, expect, test } from 'vitest';
import { BUNDLE } from '../../ohos/tools/suites.ts';
import { hasShared, projectRoot, sharedPath } from '../support/shared.ts';
import { filesIn } from './host/arkts.ts';

const text = (file) => readFileSync(join(projectRoot, file), 'utf8');
const json = (file) => JSON5.parse(text(file));

describe.runIf(hasShared)('manifests', () => {
  test.each([
    ['AppScope/app.json5', 'app.json'],
    ['entry/src/main/module.json5', 'module.json'],
    ['entry/src/ohosTest/module.json5', 'module.json'],
    ['interfaces/kits/src/main/module.json5', 'module.json'],
    ['entry/src/main/resources/base/profile/main_pages.json', 'pages.json'],
    ['build-profile.json5', 'build-profile-project.schema.json'],
    ['entry/build-profile.json5', 'build-profile-module.schema.json'],
    ['interfaces/kits/build-profile.json5', 'build-profile-module.schema.json'],
    ['oh-package.json5', 'oh-package.schema.json'],
    ['entry/oh-package.json5', 'oh-package.schema.json'],
    ['interfaces/kits/oh-package.json5', 'oh-package.schema.json'],
    ['hvigor/hvigor-config.json5', 'hvigor-config.schema.json'],
  ])('%s passes %s', (file, schemaFile) => {
    const { $schema: _draft, ...schema } = JSON.parse(
      readFileSync(sharedPath('data/openharmony-schemas', schemaFile), 'utf8'),
    );
    const validate = new Ajv({ strict: false, logger: false }).compile(schema);
    validate(json(file));
    expect(validate.errors).toBeNull();
  });
});

test('the manifests name files that exist, and agree with the package and the tools', () => {
  const { module } = json('entry/src/main/module.json5');
  const named = [
    ...json('build-profile.json5').modules.map(({ srcPath }) => `${srcPath}/hvigorfile.ts`),
    ...module.abilities.map(({ srcEntry }) => `entry/src/main/${srcEntry}`),
    ...json('entry/src/main/resources/base/profile/main_pages.json').src.map(
      (page) => `entry/src/main/ets/${page}.ets`,
    ),
    `entry/${json('entry/oh-package.json5').dependencies['@ohos/ohmcp'].replace('file:', '')}/Index.ets`,
  ];
  expect(named.filter((file) => !existsSync(join(projectRoot, file)))).toEqual([]);
  const { version } = json('package.json');
  expect(json('AppScope/app.json5').app).toMatchObject({ bundleName: BUNDLE, versionName: version });
  expect([json('interfaces/kits/oh-package.json5').version, json('ohos/bundle.json').version]).toEqual([
    version,
    version,
  ]);
});

test('every text and colour that the app uses exists, the texts in English and Chinese alike', () => {
  const values = (language, kind) =>
    ['AppScope', 'entry/src/main']
      .map((folder) => `${folder}/resources/${language}/element/${kind}.json`)
      .filter((file) => existsSync(join(projectRoot, file)))
      .flatMap((file) => json(file)[kind]);
  const sources = filesIn(join(projectRoot, 'entry/src/main'), '.ets').map((file) => readFileSync(file, 'utf8'));
  const all = [...sources, text('entry/src/main/module.json5'), text('AppScope/app.json5')].join();
  for (const kind of ['string', 'color']) {
    const used = [...all.matchAll(new RegExp(`(?:app\\.${kind}\\.|\\$${kind}:)(\\w+)`, 'g'))].map(([, name]) => name);
    expect(new Set(values('base', kind).map(({ name }) => name))).toEqual(new Set(used));
  }
  const shapes = (language) =>
    values(language, 'string').map(({ name, value }) => [name, value.match(/%\S*?[sd]/g)?.sort()]);
  expect(shapes('zh_CN')).toEqual(shapes('base'));
});

test.each([
  ['default', ['ohos.permission.ACCESS_OHMCP', 'ohos.permission.INTERNET']],
  ['stock', ['ohos.permission.INTERNET']],
])('the %s product asks for %j', (product, permissions) => {
  let manifest = json('entry/src/main/module.json5');
  const contexts = {
    app: { getCurrentProduct: () => ({ getProductName: () => product }) },
    hap: {
      getModuleJsonOpt: () => structuredClone(manifest),
      setModuleJsonOpt(next) {
        manifest = next;
      },
    },
  };
  const node = { afterNodeEvaluate: (hook) => hook(node), getParentNode: () => node, getContext: (id) => contexts[id] };
  const hvigor = { getNode: () => node, OhosPluginId: { OHOS_APP_PLUGIN: 'app', OHOS_HAP_PLUGIN: 'hap' } };
  const { code } = transformSync(text('entry/hvigorfile.ts'), { loader: 'ts', format: 'cjs' });
  new Function('require', 'module', '__filename', code)(() => hvigor, {}, '');
  expect(json('build-profile.json5').app.products.map(({ name }) => name)).toContain(product);
  expect(manifest.module.requestPermissions.map(({ name }) => name)).toEqual(permissions);
});
