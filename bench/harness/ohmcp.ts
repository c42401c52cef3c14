// The built daemon with its default settings: token, validation, audit and metrics on.
import { writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import type { Session } from '../load/session.ts';
import { httpSession, lineSession, sseSession, webSocketSession } from '../load/transports.ts';
import type { Contender, Gateway } from './gateway.ts';
import { type Child, type Launch, programPath, type Run } from './run.ts';

const BIN = join(import.meta.dirname, '../../dist/ohmcp.js');
const OWNER_TOKEN = 'owner-token-for-benchmarks-0123456789';

export type Door = 'http' | 'http 2026' | 'sse' | 'rpc' | 'socket' | 'stdio' | 'ws';

export interface Daemon {
  pid: number;
  port: number;
  cli(args: string[]): Child;
  door(name: Door, token?: string): Gateway;
}

export async function startDaemon(run: Run, config: object, launch: Launch = {}, home = run.folder()): Promise<Daemon> {
  writeFileSync(join(home, 'config.json'), JSON.stringify(config));
  const settings = { jitless: run.jitless, ...launch, env: { OHMCP_HOME: home, OHMCP_TOKEN: OWNER_TOKEN } };
  const { pid, port } = await run.listener((port) => [BIN, 'serve', '--port', port], settings);
  const cli = (args: string[]): Child => run.node([BIN, ...args], settings);
  const doors: Record<Door, (token: string) => Promise<Session>> = {
    http: (token) => httpSession({ port, token, path: '/mcp' }, 'legacy'),
    'http 2026': (token) => httpSession({ port, token, path: '/mcp' }, 'modern'),
    sse: (token) => sseSession({ port, token, path: '/sse' }),
    rpc: (token) => httpSession({ port, token, path: '/rpc' }, 'plain'),
    ws: (token) => webSocketSession({ port, token, path: '/ws' }),
    socket() {
      const socket = connect(join(home, 'ohmcp.sock'));
      return lineSession(socket, socket);
    },
    stdio() {
      const { stdout, stdin } = cli(['stdio']);
      return lineSession(stdout, stdin);
    },
  };
  return {
    pid,
    port,
    cli,
    door: (name, token = OWNER_TOKEN) => ({ pid, prefix: 'bench__', open: () => doors[name](token) }),
  };
}

export const ohmcp: Contender = async (run, upstream, jitless) =>
  (await startDaemon(run, { mcpServers: { bench: upstream } }, { jitless })).door('http');

export async function inProcess(run: Run): Promise<Gateway> {
  const args = (port: string): string[] => [programPath('in-process.mjs'), port, OWNER_TOKEN];
  const { pid, port } = await run.listener(args, { jitless: run.jitless });
  return { pid, prefix: '', open: () => httpSession({ port, token: OWNER_TOKEN, path: '/mcp' }, 'legacy') };
}

/** A limit that is counted on every call and never reached. */
export const AMPLE_RATE = { perMinute: 60_000_000, burst: 100_000 };

export const agentToken = (index: number): string => `token-of-benchmark-agent-number-${index}`;

/** The configuration of `count` agents with the same grant. */
export const agents = (count: number, grant: object): object =>
  Object.fromEntries(
    Array.from({ length: count }, (_, index) => [`agent${index}`, { token: agentToken(index), ...grant }]),
  );

/** The HTTP door, with each session opened as the next agent. */
export function asAgents(daemon: Daemon): Gateway {
  let next = 0;
  return { ...daemon.door('http'), open: () => daemon.door('http', agentToken(next++)).open() };
}
