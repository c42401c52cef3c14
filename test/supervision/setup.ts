import { readdirSync, readFileSync } from 'node:fs';
import { startDaemon } from '../support/daemon.ts';
import { mockServer } from '../support/mock.ts';

export const hasProc = process.platform === 'linux';
export const READ_ONLY = { annotations: { readOnlyHint: true } };
export const codeOf = (result) => result._meta?.['ohmcp/error']?.code;

/** One mock server named `m`, and the owner's client. */
export async function supervise(script, entry = {}, more = {}) {
  const mock = await mockServer(script);
  const config = { mcpServers: { m: { ...mock.config, ...entry } }, ...more };
  const daemon = await startDaemon(config);
  const client = await daemon.connect('socket');
  const status = async () => (await client.result('ohmcp/servers.list')).servers[0];
  return { mock, daemon, client, config, status };
}

export const descriptorsOf = (pid) => readdirSync(`/proc/${pid}/fd`).length;
export const childrenOf = (pid) =>
  readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').split(' ').filter(Boolean).map(Number);
