import type { Command } from 'commander';

type Loader = () => Promise<{ register(program: Command): void }>;

/** Each command's module, in the order of the help. */
export const COMMANDS: ReadonlyMap<string, Loader> = new Map<string, Loader>([
  ['serve', () => import('./serve.ts')],
  ['stdio', () => import('./stdio.ts')],
  ['status', () => import('./status.ts')],
  ['stop', () => import('./stop.ts')],
  ['tools', () => import('./tools.ts')],
  ['search', () => import('./search.ts')],
  ['call', () => import('./call.ts')],
  ['logs', () => import('./logs.ts')],
  ['console', () => import('./console.ts')],
  ['import', () => import('./import.ts')],
  ['connect', () => import('./connect.ts')],
  ['doctor', () => import('./doctor.ts')],
  ['server', () => import('./server.ts')],
  ['agent', () => import('./agent.ts')],
  ['approve', () => import('./approve.ts')],
  ['login', () => import('./login.ts')],
  ['cache', () => import('./cache.ts')],
  ['workflow', () => import('./workflow.ts')],
  ['run', () => import('./run.ts')],
  ['host', () => import('./host.ts')],
  ['demo', () => import('./demo.ts')],
  ['service', () => import('./service.ts')],
  ['completion', () => import('./completion.ts')],
]);
