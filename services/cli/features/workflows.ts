import { existsSync } from 'node:fs';
import type { Caller } from '../../core/caller.ts';
import { messageOf } from '../../core/protocol/errors.ts';
import type { Json } from '../../core/protocol/json.ts';
import { RUN_WORKFLOW } from '../../core/workflow/tool.ts';
import type { Daemon } from '../../daemon/daemon.ts';

type Service = typeof import('../../daemon/workflow/service.ts');

/** Stored runs expire even if nobody starts another, but not at the cost of start-up time. */
const FIRST_EXPIRY_MS = 10 * 60_000;

export function addWorkflows(daemon: Daemon): void {
  const { methods, directory, agents, host } = daemon.broker;
  let service: Service | undefined;
  const load = async (): Promise<Service> => (service ??= await import('../../daemon/workflow/service.ts'));
  const handler =
    (name: keyof Service['methods']) =>
    async (params: Json, caller: Caller): Promise<Json> => {
      const { methods, workflowsOf } = await load();
      return methods[name](workflowsOf(daemon), params, caller);
    };

  for (const name of ['run', 'resume', 'get', 'list', 'forget'] as const) {
    methods.add(`ohmcp/workflow.${name}`, handler(name));
  }
  methods.addForOwner({ 'ohmcp/workflow.activity': handler('activity') });
  directory.addGatewayTool({
    definition: RUN_WORKFLOW,
    isOffered: ({ policy }) => policy.settings.workflows === true,
    run: handler('runAsTool'),
  });

  const hasRuns = (): boolean => daemon.shared.runs !== undefined || existsSync(daemon.home.path('runs'));
  host.after(FIRST_EXPIRY_MS, async () => hasRuns() && (await load()).workflowsOf(daemon));
  // Whoever is given the name next must not find these runs. An agent that only has a new token keeps them.
  agents.revoked.on(({ name, key }) => {
    if (agents.named(name) || !hasRuns()) return;
    load()
      .then(({ workflowsOf }) => workflowsOf(daemon).store.removeAll(key))
      .catch((error) => host.log.warn('The runs of a removed agent remain', { cause: messageOf(error) }));
  });
}
