/** Joins the agent to the daemon's configuration, routes, programs and runs. It loads with the first task. */
import type { Candidate, Model } from '../../agent/models/chat.ts';
import { chatWith } from '../../agent/models/fallback.ts';
import type { Services } from '../../agent/task/methods.ts';
import { invalidParams } from '../../core/protocol/errors.ts';
import type { ModelEntry } from '../../daemon/config/config.ts';
import { withPreset } from '../../daemon/config/presets.ts';
import { expand } from '../../daemon/config/variables.ts';
import type { Daemon } from '../../daemon/daemon.ts';
import { launcherOf } from '../../daemon/models/launcher.ts';
import { streamingFetch } from '../../daemon/models/streaming-fetch.ts';
import { workflowsOf } from '../../daemon/workflow/service.ts';

export * as methods from '../../agent/task/methods.ts';

export function servicesOf(daemon: Daemon): Services {
  return {
    workflows: workflowsOf(daemon),
    chatFor: (name) => chatWith(chainOf(daemon, name), (text) => daemon.secrets.redact(text)),
  };
}

function chainOf(daemon: Daemon, first: string): Candidate[] {
  const entries = new Map(Object.entries(daemon.config.models ?? {}));
  const chain = new Map<string, Candidate>();
  for (let name: string | undefined = first; name !== undefined && !chain.has(name); ) {
    const entry = entries.get(name);
    if (!entry) throw invalidParams(`There is no model "${name}". Add it under "models" in ${daemon.configFile}`);
    chain.set(name, { name, open: () => open(daemon, entry) });
    name = entry.fallback;
  }
  return [...chain.values()];
}

function open(daemon: Daemon, entry: ModelEntry): Model {
  const { baseUrl = '', model, apiKey, timeoutMs } = expand(withPreset(entry), daemon.config.folder, daemon.secrets);
  if (!/^https?:$/.test(URL.parse(baseUrl)?.protocol ?? '')) {
    throw new Error('it needs a "preset", or a "baseUrl" that begins with http:// or https://');
  }
  if (!model) throw new Error('it needs a "model"');
  daemon.secrets.add(apiKey);
  const whileRunning: Model['whileRunning'] = (work) => launcherOf(daemon).whileRunning(entry, baseUrl, work);
  return { baseUrl, model, apiKey, timeoutMs, whileRunning, fetch: streamingFetch };
}
