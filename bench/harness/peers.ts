// Other gateways, installed on first use outside the checkout (BENCH_PEERS_DIR) and kept on loopback.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { httpSession, sseSession } from '../load/transports.ts';
import { type Contender, wordsOf } from './gateway.ts';
import { programPath } from './run.ts';

export const PEER_PACKAGES = ['mcp-hub@4.2.1', 'mcp-proxy@6.11.8', 'supergateway@4.0.0'];
const FOLDER = process.env.BENCH_PEERS_DIR ?? join(tmpdir(), 'ohmcp-bench-peers');

export function installPeers(): void {
  const installed = join(FOLDER, `${PEER_PACKAGES.join('+')}.installed`);
  if (existsSync(installed)) return;
  mkdirSync(FOLDER, { recursive: true });
  const flags = ['--prefix', FOLDER, '--save-exact', '--ignore-scripts', '--no-audit', '--no-fund'];
  execFileSync('npm', ['install', ...flags, ...PEER_PACKAGES], { cwd: FOLDER, stdio: 'inherit' });
  writeFileSync(installed, '');
}

const peer = (name: string): string[] => [
  '--require',
  programPath('loopback.cjs'),
  join(FOLDER, 'node_modules/.bin', name),
];

export const mcpHub: Contender = async (run, upstream, jitless) => {
  const home = run.folder();
  const config = join(home, 'servers.json');
  writeFileSync(config, JSON.stringify({ mcpServers: { bench: upstream } }));
  // A fresh cache keeps it from fetching its marketplace.
  const cache = { registry: { servers: [{ id: 'none' }] }, lastFetchedAt: Date.now(), serverDocumentation: {} };
  mkdirSync(join(home, '.mcp-hub/cache'), { recursive: true });
  writeFileSync(join(home, '.mcp-hub/cache/registry.json'), JSON.stringify(cache));

  const args = (port: string): string[] => [...peer('mcp-hub'), '--port', port, '--config', config];
  const { pid, port } = await run.listener(args, { jitless, env: { HOME: home } });
  return { pid, prefix: 'bench__', open: () => sseSession({ port, path: '/mcp' }) };
};

export const mcpProxy: Contender = async (run, upstream) => {
  const args = (port: string): string[] => [...peer('mcp-proxy'), '--port', port, '--', ...wordsOf(upstream)];
  const { pid, port } = await run.listener(args);
  return { pid, prefix: '', open: () => httpSession({ port, path: '/mcp' }, 'legacy') };
};

export const supergateway: Contender = async (run, upstream) => {
  const command = wordsOf(upstream).map((word) => `'${word.replaceAll("'", "'\\''")}'`);
  // Its default, SSE, sends each reply to every session. This mode starts a server for each session instead.
  const mode = ['--outputTransport', 'streamableHttp', '--stateful'];
  const flags = [...mode, '--logLevel', 'none', '--stdio', `exec ${command.join(' ')}`];
  const { pid, port } = await run.listener((port) => [...peer('supergateway'), '--port', port, ...flags]);
  return { pid, prefix: '', open: () => httpSession({ port, path: '/mcp' }, 'legacy') };
};

export const bareForwarder: Contender = async (run, upstream, jitless) => {
  const { pid, port } = await run.listener((port) => [programPath('forwarder.mjs'), port, ...wordsOf(upstream)], {
    jitless,
  });
  return { pid, prefix: '', open: () => httpSession({ port, path: '/mcp' }, 'legacy') };
};
