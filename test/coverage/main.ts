/**
 * `npm run coverage [-- FILTER]`: the share of the core's branches that the tests take.
 *
 * Most tests run the built daemon as a child, out of the test runner's sight. So the core is instrumented in a copy of
 * the tree, which is built and tested as usual, and every process leaves its counts in one folder.
 */
import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import libCoverage from 'istanbul-lib-coverage';
import { createInstrumenter } from 'istanbul-lib-instrument';
import libReport from 'istanbul-lib-report';
import reports from 'istanbul-reports';
import { hasShared, projectRoot, sharedPath } from '../support/shared.ts';

const CORE = 'services/core';
const REQUIRED_PERCENT = 90;
const NOT_COPIED = new Set(['.git', 'node_modules', 'dist', 'coverage']);
/** The instrumenter prints `(a as T)++` without its brackets. */
const CAST_BEFORE_UPDATE = / as \w+(?=\)(?:\+\+|--))/g;

function copyTree(copy) {
  cpSync(projectRoot, copy, { recursive: true, filter: (path) => !NOT_COPIED.has(relative(projectRoot, path)) });
  symlinkSync(join(projectRoot, 'node_modules'), join(copy, 'node_modules'), 'junction');
  if (hasShared) symlinkSync(sharedPath(), join(copy, '../shared'), 'junction');
}

/** Rewrites the core in place. Returns each file's source and blank counts, so that a file that never loads counts too. */
function instrument(copy, countsFolder) {
  const parserPlugins = ['typescript', 'importAttributes'];
  const instrumenter = createInstrumenter({ esModules: true, compact: false, parserPlugins });
  const recorder = JSON.stringify(join(copy, 'test/coverage/record.ts'));
  const preamble = `import { recordInto } from ${recorder}; recordInto(${JSON.stringify(countsFolder)});\n`;
  const files = new Map();
  for (const name of readdirSync(join(copy, CORE), { recursive: true }).filter((entry) => entry.endsWith('.ts'))) {
    const path = join(CORE, name);
    const source = readFileSync(join(copy, path), 'utf8');
    const code = instrumenter.instrumentSync(source.replace(CAST_BEFORE_UPDATE, ''), path);
    writeFileSync(join(copy, path), preamble + code);
    files.set(path, { source, blank: instrumenter.lastFileCoverage() });
  }
  return files;
}

function sumCounts(files, countsFolder) {
  const map = libCoverage.createCoverageMap();
  for (const { blank } of files.values()) map.addFileCoverage(blank);
  for (const name of readdirSync(countsFolder).filter((entry) => entry.endsWith('.json'))) {
    for (const { path, s, f, b } of JSON.parse(readFileSync(join(countsFolder, name), 'utf8'))) {
      // The library's own merge matches counters by their place in the source, which takes minutes here.
      const total = map.fileCoverageFor(path);
      for (const id in s) total.s[id] += s[id];
      for (const id in f) total.f[id] += f[id];
      for (const id in b) total.b[id] = total.b[id].map((count, arm) => count + b[id][arm]);
    }
  }
  return map;
}

function report(coverageMap, files) {
  const dir = join(projectRoot, 'coverage');
  const context = libReport.createContext({ dir, coverageMap, sourceFinder: (path) => files.get(path).source });
  for (const kind of ['html', 'json', 'text']) reports.create(kind, { skipFull: kind === 'text' }).execute(context);
  const { covered, total, pct } = coverageMap.getCoverageSummary().branches;
  console.log(`\n${pct}% of the core's branches (${covered} of ${total}); ${REQUIRED_PERCENT}% are required.`);
  console.log(`Line by line: ${join(dir, 'index.html')}`);
  return pct;
}

const folder = mkdtempSync(join(tmpdir(), 'ohmcp-coverage-'));
try {
  const copy = join(folder, 'ohmcp');
  const countsFolder = join(folder, 'counts');
  const inCopy = { cwd: copy, stdio: 'inherit' };
  mkdirSync(countsFolder);
  copyTree(copy);
  // The declarations come first, since instrumented code does not type-check.
  execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', '-p', 'interfaces/node'], inCopy);
  const files = instrument(copy, countsFolder);
  execFileSync(process.execPath, ['--import', 'tsx', 'services/cli/packaging/build.ts'], inCopy);

  const vitest = ['node_modules/vitest/vitest.mjs', 'run', '--config', 'test/coverage/vitest.config.ts'];
  const { status } = spawnSync(process.execPath, [...vitest, ...process.argv.slice(2)], inCopy);
  const percent = report(sumCounts(files, countsFolder), files);
  if (status !== 0) console.log('Some tests failed: see above.');
  process.exitCode = status === 0 && percent >= REQUIRED_PERCENT ? 0 : 1;
} finally {
  rmSync(folder, { recursive: true, force: true });
}
