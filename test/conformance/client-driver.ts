// What a user of ohmcp does with a server of the suite: configure it, sign in when told to, and use all that it lists.
// Every byte that the suite sees comes from the daemon, apart from the browser's visit to the sign-in page.
import { startDaemon } from '../support/daemon.ts';
import { exchange } from '../support/http.ts';
import { until } from '../support/wait.ts';

const CLIENT_METADATA_URL = 'https://conformance-test.local/client-metadata.json';
const MOST_SIGN_INS = 3;

const fromSchema = ({ properties = {} }, pick) =>
  Object.fromEntries(Object.entries(properties).map(([name, property]) => [name, pick(property)]));
const sample = ({ type }) => ({ number: 2, integer: 2, boolean: true })[type] ?? 'sample';

/** The user accepts a form as it is shown. Filling in its defaults is the client's part: ohmcp carries the schema. */
const answers = {
  'elicitation/create': ({ requestedSchema }) => ({
    action: 'accept',
    content: fromSchema(requestedSchema, (property) => property.default ?? sample(property)),
  }),
};

export async function startDriver(options) {
  const config = { mcpServers: {}, agents: {} };
  const daemon = await startDaemon(config, options);
  const owner = await daemon.connect('socket');
  let serial = 0;

  async function signIn(server) {
    const { url } = await owner.result('ohmcp/login.begin', { server, redirectUrl: 'http://127.0.0.1:1/callback' });
    const { headers } = await exchange(url);
    await owner.result('ohmcp/login.finish', { server, query: new URL(headers.location).search });
  }

  async function use(server, client, { toolCalls }) {
    const { cause } = await until(async () => {
      const status = (await owner.result('ohmcp/servers.list')).servers.find(({ name }) => name === server);
      return status.state !== 'starting' && status;
    }, 100_000);
    if (cause) throw new Error(cause);
    const tools = await client.list();
    const calls =
      toolCalls?.map((call) => [`${server}.${call.name}`, call.arguments]) ??
      tools.map(({ name, inputSchema }) => [name, fromSchema(inputSchema, sample)]);
    for (const [name, args] of calls) {
      const result = await client.call(name, args);
      if (result._meta?.['ohmcp/error']) throw new Error(result.content[0].text);
    }
    for (const { uri } of await client.list('resources')) await client.result('resources/read', { uri });
    for (const { name } of await client.list('prompts')) await client.result('prompts/get', { name });
  }

  return async ({ url, context }) => {
    const server = `s${++serial}`;
    const token = `token-of-${server}`;
    const oauth = { clientId: context.client_id, clientSecret: context.client_secret };
    config.mcpServers[server] = { url, oauth: { ...oauth, clientMetadataUrl: CLIENT_METADATA_URL } };
    config.agents[server] = { token, allow: [server] };
    daemon.writeConfig(config);
    await owner.result('ohmcp/config.reload');
    const client = await daemon.connect('http', { token, answers });
    try {
      for (let signIns = 0; ; signIns++) {
        try {
          return await use(server, client, context);
        } catch (error) {
          if (signIns === MOST_SIGN_INS || !error.message.includes('ohmcp login')) throw error;
          await signIn(server);
        }
      }
    } finally {
      // The suite waits for the connections to its server to end.
      await owner.result('ohmcp/servers.set', { name: server, enabled: false });
    }
  };
}
