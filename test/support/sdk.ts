// The official SDK clients, connected to a test daemon.
import * as sdk2 from '@modelcontextprotocol/client';
import * as sdk2Stdio from '@modelcontextprotocol/client/stdio';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { SSEClientTransport } from '@modelcontextprotocol/sdk/client/sse.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { onCleanup } from './cleanup.ts';
import { bin, environment } from './daemon.ts';

const sdk1 = { Client, SSEClientTransport, StdioClientTransport, StreamableHTTPClientTransport };
const SDKS = { 1: sdk1, 2: { ...sdk2, ...sdk2Stdio } };

/** The entry that a client's configuration would hold for `ohmcp stdio`. */
export function stdioEntry(daemon, agent) {
  const args = [bin, 'stdio', ...(agent ? ['--agent', agent] : [])];
  return { command: process.execPath, args, env: environment(daemon.home) };
}

/**
 * Options: `sdk` (1 or 2), `door` (http, sse or stdio), `era` (modern needs SDK 2), `token`, `agent`, `capabilities`,
 * and `prepare(client)`, which sets handlers before the handshake.
 */
export async function connectSdk(daemon, options = {}) {
  const { sdk = 1, door = 'http', era = 'legacy', token = daemon.token, capabilities = {}, agent, prepare } = options;
  const library = SDKS[sdk];
  const authorised = { requestInit: { headers: { authorization: `Bearer ${token}` } } };
  const transports = {
    http: () => new library.StreamableHTTPClientTransport(new URL('/mcp', daemon.url), authorised),
    sse: () => new library.SSEClientTransport(new URL('/sse', daemon.url), authorised),
    stdio: () => new library.StdioClientTransport(stdioEntry(daemon, agent)),
  };
  const negotiation = era === 'modern' ? { versionNegotiation: { mode: 'auto' } } : {};
  const client = new library.Client({ name: 'test-client', version: '1.0.0' }, { capabilities, ...negotiation });
  prepare?.(client);
  onCleanup(() => client.close());
  await client.connect(transports[door]());
  return client;
}
