import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { hasShared, projectRoot } from './shared.ts';

export function setup() {
  if (hasShared) return;
  const folder = join(projectRoot, 'test');
  const suites = readdirSync(folder, { recursive: true }).filter(
    (file) => file.endsWith('.test.ts') && readFileSync(join(folder, file), 'utf8').includes('hasShared'),
  );
  console.log(`No ../shared folder, so the tests that read it are left out of:\n  ${suites.join('\n  ')}\n`);
}
