// Real clients use real servers through one daemon, with and without a JIT.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { MCPAdapter } from '@langchain/mcp-adapters';
import { CreateMessageRequestSchema, ListRootsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { beforeAll, describe, expect, test } from 'vitest';
import { onCleanup, temporaryFolder } from '../support/cleanup.ts';
import { textOf } from '../support/client.ts';
import { startDaemon } from '../support/daemon.ts';
import { connectSdk, stdioEntry } from '../support/sdk.ts';
import { projectRoot } from '../support/shared.ts';
import { until } from '../support/wait.ts';

const server = (name, ...args) => ({
  command: process.execPath,
  args: [join(projectRoot, `node_modules/@modelcontextprotocol/server-${name}/dist/index.js`), ...args],
});

const CLIENTS = [
  { sdk: 1, door: 'http', era: 'legacy' },
  { sdk: 1, door: 'sse', era: 'legacy' },
  { sdk: 1, door: 'stdio', era: 'legacy' },
  { sdk: 2, door: 'http', era: 'legacy' },
  { sdk: 2, door: 'http', era: 'modern' },
  { sdk: 2, door: 'stdio', era: 'legacy' },
  { sdk: 2, door: 'stdio', era: 'modern' },
];

describe.each([false, true])('jitless: %s', (jitless) => {
  const shared = {};
  beforeAll(async () => {
    const folder = temporaryFolder();
    const mcpServers = {
      everything: server('everything'),
      files: server('filesystem', folder),
      memory: { ...server('memory'), env: { MEMORY_FILE_PATH: join(folder, 'memory.jsonl') } },
    };
    const daemon = await startDaemon({ mcpServers }, jitless ? { jitless } : {});
    const owner = await daemon.connect('socket');
    await until(async () => new Set((await owner.toolNames()).map((name) => name.split('__')[0])).size === 3, 50_000);
    Object.assign(shared, { folder, daemon });
  });

  /** `call` gives a tool's answer as text. */
  async function useAllThree(label, call) {
    expect(await call('everything__get-sum', { a: 20, b: 22 })).toContain('42');
    const path = join(shared.folder, `${label}.txt`);
    await call('files__write_file', { path, content: '苏州 🙂' });
    expect(readFileSync(path, 'utf8')).toBe('苏州 🙂');
    expect(await call('files__read_text_file', { path })).toContain('苏州 🙂');
    await call('memory__create_entities', {
      entities: [{ name: label, entityType: 'client', observations: ['was here'] }],
    });
    expect(await call('memory__open_nodes', { names: [label] })).toContain('was here');
  }

  test.each(CLIENTS)('SDK $sdk over $door, $era', async (options) => {
    const sample = () => ({ role: 'assistant', model: 'none', content: { type: 'text', text: 'a sampled answer' } });
    const prepare = (client) =>
      client.setRequestHandler(options.sdk === 1 ? CreateMessageRequestSchema : 'sampling/createMessage', sample);
    const client = await connectSdk(shared.daemon, { ...options, prepare, capabilities: { sampling: {} } });
    if (options.sdk === 2)
      expect(client.getNegotiatedProtocolVersion()).toBe(options.era === 'modern' ? '2026-07-28' : '2025-11-25');
    expect((await client.listTools()).tools.length).toBeGreaterThan(30);
    const call = async (name, args) => textOf(await client.callTool({ name, arguments: args }));
    await useAllThree(Object.values(options).join('-'), call);

    expect(await call('everything__trigger-sampling-request', { prompt: 'Say it' })).toContain('a sampled answer');
    expect(
      (await client.getPrompt({ name: 'everything__args-prompt', arguments: { city: '苏州' } })).messages[0].content
        .text,
    ).toContain('苏州');
    const { content } = await client.callTool({ name: 'everything__get-resource-links', arguments: { count: 1 } });
    for (const { uri } of [(await client.listResources()).resources[0], content.at(-1)]) {
      expect((await client.readResource({ uri })).contents[0].uri).toBe(uri);
    }
  });

  test.each(['http', 'stdio'])("LangChain's adapter over %s", async (door) => {
    const { daemon } = shared;
    const remote = { url: `${daemon.url}/mcp`, headers: { authorization: `Bearer ${daemon.token}` } };
    const adapter = new MCPAdapter({ servers: { ohmcp: door === 'http' ? remote : stdioEntry(daemon) } });
    onCleanup(() => adapter.close());
    const tools = await adapter.listTools();
    const call = async (name, args) =>
      JSON.stringify(await tools.find((tool) => tool.name.endsWith(name)).invoke(args));
    await useAllThree(`langchain-${door}`, call);
  });

  test.skipIf(jitless)('two editor windows each see their own project through server-filesystem', async () => {
    const openWindow = async (name) => {
      const project = temporaryFolder();
      writeFileSync(join(project, 'name.txt'), name);
      const prepare = (client) =>
        client.setRequestHandler(ListRootsRequestSchema, () => ({ roots: [{ uri: pathToFileURL(project).href }] }));
      const client = await connectSdk(shared.daemon, { door: 'stdio', prepare, capabilities: { roots: {} } });
      const read = (folder) =>
        client.callTool({ name: 'files__read_text_file', arguments: { path: join(folder, 'name.txt') } });
      // The server takes up roots in the background, as it does with no gateway.
      await until(async () => textOf(await read(project)) === name);
      return { project, read };
    };
    const [one, two] = [await openWindow('one'), await openWindow('two')];
    expect(textOf(await one.read(one.project))).toBe('one');
    expect((await one.read(two.project)).isError).toBe(true);
    expect((await two.read(one.project)).isError).toBe(true);
  });
});
