import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { beforeAll, describe, expect, test } from 'vitest';
import { catalogueServer, serverEntries } from '../../bench/search/catalogue-server.ts';
import { publicCatalogue } from '../../bench/search/data.ts';
import { textOf } from '../support/client.ts';
import { startDaemon } from '../support/daemon.ts';
import { listenOnLoopback } from '../support/http.ts';
import { mockServer, tools } from '../support/mock.ts';
import { connectSdk } from '../support/sdk.ts';
import { hasShared } from '../support/shared.ts';
import { until } from '../support/wait.ts';

const TOKEN = 'token-of-the-compact-agent-0123456789';

describe('a small catalogue', () => {
  const properties = {
    city: { type: 'string', description: 'Where', minLength: 2 },
    unit: { type: 'string', enum: ['C', 'F'] },
    days: { type: 'array', items: { type: 'integer', minimum: 0 } },
  };
  const inputSchema = { type: 'object', properties, required: ['city', 'unit'] };
  const reordered = { required: inputSchema.required, properties, type: 'object' };
  const annotations = { readOnlyHint: true };
  let daemon;
  let owner;

  beforeAll(async () => {
    const mock = await mockServer({
      transport: 'http',
      tools: [
        {
          ...tools.echo,
          name: 'get_weather',
          description: 'Gets the weather of a city. More.',
          inputSchema,
          annotations,
        },
        { name: 'twin', inputSchema: reordered },
        { name: 'hidden', inputSchema, outputSchema: { type: 'object' } },
      ],
    });
    const agents = { compact: { token: TOKEN, allow: ['*'], deny: ['m.hidden'], compact: true } };
    daemon = await startDaemon({ mcpServers: { m: mock.config }, agents });
    owner = await daemon.connect('rpc');
  });

  test('is compact on request, with the same id for the same schema', async () => {
    const [weather, twin, hidden] = (await owner.result('tools/list', { compact: true })).tools;
    expect(weather).toEqual({
      name: 'm__get_weather',
      description: 'of city',
      inputSchema: {
        type: 'object',
        properties: {
          city: { type: 'string' },
          unit: properties.unit,
          days: { type: 'array', items: { type: 'integer' } },
        },
        required: ['city', 'unit'],
      },
      annotations,
      // Clients keep schemas by this across restarts and upgrades.
      schema_id: '783910506566',
    });
    expect(twin.schema_id).toBe(weather.schema_id);
    expect(hidden.schema_id).not.toBe(weather.schema_id);
    expect((await owner.list())[0].inputSchema).toEqual(inputSchema);
    expect((await owner.result('ohmcp/savings.get')).compact.bytes).toBeGreaterThan(0);
  });

  test.each([{ sdk: 1 }, { sdk: 2, era: 'modern' }])(
    'is compact for an agent, and callable from %j',
    async (options) => {
      const client = await connectSdk(daemon, { ...options, token: TOKEN });
      expect((await client.listTools()).tools[0].inputSchema.properties.city).toEqual({ type: 'string' });
      const call = (city) => client.callTool({ name: 'm__get_weather', arguments: { city, unit: 'C' } });
      expect(textOf(await call('Oslo'))).toBe('{"city":"Oslo","unit":"C"}');
      expect(textOf(await call('O'))).toMatch(/fewer than 2 characters/);
    },
  );

  test('gives a whole schema by name or id, within the policy', async () => {
    const whole = await owner.result('ohmcp/tools.get_schema', { name: 'm.hidden' });
    const { schema_id } = whole;
    expect(whole).toEqual({ name: 'm__hidden', schema_id, inputSchema, outputSchema: { type: 'object' } });
    expect(await owner.result('ohmcp/tools.get_schema', { schema_id })).toEqual(whole);

    const agent = await daemon.connect('http', { token: TOKEN });
    await expect(agent.result('ohmcp/tools.get_schema', { name: 'm.hidden' })).rejects.toThrow(/Unknown tool/);
    await expect(agent.result('ohmcp/tools.get_schema', { schema_id })).rejects.toThrow(/Unknown schema/);
    await expect(agent.result('ohmcp/tools.get_schema', {})).rejects.toThrow(/name/);
  });
});

test.skipIf(!hasShared)(
  '568 real tools take 60% less when compact, and under 1,000 tokens in search mode',
  async () => {
    const catalogue = publicCatalogue();
    const daemon = await startDaemon({
      mcpServers: serverEntries(catalogue, await listenOnLoopback(catalogueServer(catalogue))),
      agents: { compact: { token: TOKEN, allow: ['*'], compact: true } },
    });
    const owner = await daemon.connect('rpc');
    await until(async () => (await owner.list()).length === 568);
    const cost = (...values) => countTokens(JSON.stringify(values));
    const full = await owner.list();
    const compact = (await owner.result('tools/list', { compact: true })).tools;
    expect(cost(compact) / cost(full)).toBeLessThan(0.4);
    expect((await (await connectSdk(daemon, { token: TOKEN })).listTools()).tools).toHaveLength(568);
    for (const [place, { inputSchema }] of full.entries()) {
      const { properties = {}, required = [] } = compact[place].inputSchema;
      expect(Object.keys(properties)).toEqual(Object.keys(inputSchema.properties ?? {}));
      expect(required).toEqual(inputSchema.required ?? []);
      for (const [name, { type }] of Object.entries(inputSchema.properties ?? {}))
        if (type) expect(properties[name].type).toEqual(type);
    }

    const searching = await daemon.connect('http', { path: '/mcp?discovery=search' });
    const found = await searching.call('search_tools', { query: 'is it going to rain tomorrow' });
    const [name] = textOf(found).split('(');
    expect(name).toMatch(/weather/i);
    expect(cost(await searching.list(), found, await searching.call('describe_tool', { name }))).toBeLessThan(
      cost(full) / 100,
    );
  },
);
