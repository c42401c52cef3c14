// The real ArkTS linter and type checker, run against declarations that stand for the SDK's.
import { readdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join, relative } from 'node:path';
import { root } from './compile.ts';

const ts = createRequire(import.meta.url)('ohos-typescript');
const SDK = join(import.meta.dirname, 'sdk');

export const filesIn = (folder, suffix) =>
  readdirSync(folder, { recursive: true })
    .filter((file) => file.endsWith(suffix) && !/(^|\/)(build|oh_modules)\//.test(file))
    .map((file) => join(folder, file));

const ARK_UI = {
  components: ['Button', 'Column', 'ForEach', 'Row', 'Scroll', 'Text', 'TextInput'],
  customComponent: 'CustomComponent',
  render: { method: ['build'], decorator: ['Builder'] },
  extend: { decorator: ['Extend'], components: [] },
  styles: {
    decorator: 'Styles',
    property: 'stateStyles',
    component: { name: 'Common', type: 'T', instance: 'CommonInstance' },
  },
  libs: [],
  propertyDecorators: [],
  emitDecorators: [],
  syntaxComponents: { paramsUICallback: ['ForEach'], attrUICallback: [] },
};

/** Every problem in `files`, as `file:line message`. */
export function arkTsProblems(files, declarations = filesIn(SDK, '.d.ts'), paths = {}) {
  const options = {
    target: ts.ScriptTarget.ES2021,
    lib: ['lib.es2021.d.ts'],
    module: ts.ModuleKind.ES2020,
    moduleResolution: ts.ModuleResolutionKind.NodeJs,
    baseUrl: root,
    paths: {
      '@ohos/ohmcp': ['interfaces/kits/Index.ets'],
      '@ohos/hypium': ['node_modules/@ohos/hypium/index.d.ts'],
      ...paths,
    },
    types: [],
    strict: true,
    skipLibCheck: true,
    noEmit: true,
    experimentalDecorators: true,
    needDoArkTsLinter: true,
    ets: ARK_UI,
  };
  const program = ts.createIncrementalProgramForArkTs({ rootNames: [...files, ...declarations], options });
  // The linter alone misses plain type errors.
  const problems = [
    ...ts.ArkTSLinter_1_1.runArkTSLinter(program, undefined, undefined, 'ArkTS_1_1'),
    ...program.getSyntacticDiagnostics(),
    ...program.getSemanticDiagnostics(),
  ];
  return problems.map(({ file, start, messageText }) => {
    const { line } = file.getLineAndCharacterOfPosition(start);
    return `${relative(root, file.fileName)}:${line + 1} ${ts.flattenDiagnosticMessageText(messageText, ' ')}`;
  });
}
