import { join } from 'node:path';
import { expect, test } from 'vitest';
import { arkTsProblems, filesIn } from './host/arkts.ts';
import { root } from './host/compile.ts';

test('the ArkTS linter and type check pass the Kit and the app', () => {
  const files = ['interfaces/kits', 'entry'].flatMap((folder) => filesIn(join(root, folder), '.ets'));
  expect(files).toContain(join(root, 'entry/src/main/ets/pages/Index.ets'));
  expect(arkTsProblems(files)).toEqual([]);
}, 60_000);

test('they reject what is not ArkTS', () => {
  const problems = arkTsProblems([join(import.meta.dirname, 'fixtures/not-arkts.ets')]).join('\n');
  expect(problems).toMatch(/:2 .*arkts-no-any-unknown/);
  expect(problems).toMatch(/:3 .*arkts-no-destruct-decls/);
  expect(problems).toMatch(/:4 .*arkts-no-untyped-obj-literals/);
  expect(problems).toMatch(/:5 .*not assignable to type 'number'/);
  expect(problems).toMatch(/:6 .*Cannot find name 'Buffer'/);
}, 60_000);
