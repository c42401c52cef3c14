/** Agents through the daemon or, if none runs, through the files that it will read. */
import type { AgentStatus } from '../../core/admin/agents.ts';
import { Agents } from '../../core/guard/agents.ts';
import type { AgentSettings } from '../../core/settings.ts';
import { findMistakes } from '../../daemon/config/check.ts';
import { UsageError } from '../../daemon/config/config.ts';
import { AGENT_SCHEMA } from '../../daemon/config/schema.ts';
import { askIfRunning } from '../ask-daemon.ts';
import { Installation } from './installation.ts';

/** Returns the token. */
export async function addAgent(name: string, grant: AgentSettings, config: string | undefined): Promise<string> {
  const mistakes = findMistakes(AGENT_SCHEMA, JSON.parse(JSON.stringify(grant)));
  if (mistakes.length > 0) throw new UsageError(mistakes.join('\n  '));
  const issued = await askIfRunning<{ token: string }>('ohmcp/agents.add', { name, grant });
  return issued?.value.token ?? storedAgents(await Installation.open(config)).issue(name, grant);
}

/** An agent may have been issued a token, have an entry in the configuration, or both. */
export async function removeAgent(name: string, config: string | undefined): Promise<void> {
  if (process.env.OHMCP_URL) return void (await askIfRunning('ohmcp/agents.remove', { name }));
  const ohmcp = await Installation.open(config);
  const agents = storedAgents(ohmcp);
  const isConfigured = agents.isConfigured(name);
  if (agents.issued.byName.has(name) || !isConfigured) {
    if (!(await askIfRunning('ohmcp/agents.remove', { name }))) agents.revoke(name);
  }
  if (isConfigured) await ohmcp.change([{ path: ['agents', name], value: undefined }]);
}

export async function listAgents(config: string | undefined): Promise<AgentStatus[]> {
  const live = await askIfRunning<{ agents: AgentStatus[] }>('ohmcp/agents.list');
  return live?.value.agents ?? describeStored(await Installation.open(config));
}

/** No tools are known here, so a pattern counts as unmatched only if it can mean no server. */
export function describeStored(ohmcp: Installation): AgentStatus[] {
  const agents = storedAgents(ohmcp);
  const servers = [
    ...Array.from(ohmcp.servers, ([name, { prefix = name }]) => ({ name, prefix })),
    ...Object.keys(ohmcp.config.builtins ?? {}).map((name) => ({ name, prefix: '' })),
  ];
  return agents.all.map(({ name, policy, rateLimit, maxInFlight }) => {
    const { token: _, tokenHash: __, signingKey, ...grant } = policy.settings;
    const granting = policy.patterns.filter(({ text }) => text !== '*' && grant.allow?.includes(text));
    return {
      name,
      source: agents.issued.byName.has(name) ? 'issued' : agents.isConfigured(name) ? 'configuration' : 'built-in',
      grant,
      signs: signingKey !== undefined,
      rateLimit,
      maxInFlight,
      inFlight: 0,
      sessions: 0,
      unmatched: granting.filter((pattern) => !servers.some((each) => pattern.concerns(each))).map(({ text }) => text),
    };
  });
}

function storedAgents({ host, config }: Installation): Agents {
  const agents = new Agents(host);
  agents.configure(config.agents ?? {}, undefined);
  return agents;
}
