import { resultForLegacy } from '../bridge/schemas.ts';
import type { Broker } from '../broker.ts';
import type { Caller } from '../caller.ts';
import type { GatewayTool } from '../catalogue/view.ts';
import type { Grant } from '../guard/policy.ts';
import { OutdatedGrant } from '../pipeline/call.ts';
import { invalidArguments } from '../pipeline/validate.ts';
import { Refusal } from '../protocol/errors.ts';
import { EMPTY, type Json } from '../protocol/json.ts';
import { optional, required } from '../protocol/params.ts';
import { MODERN } from '../protocol/revisions.ts';
import { getOrCreate } from '../support/collections.ts';
import { type Check, compileSchema } from '../support/schema.ts';
import { relink } from './links.ts';
import { resolveLate } from './lookup.ts';

export function addTools({ methods }: Broker): void {
  methods.add('tools/call', (params, exchange) => {
    const { gatewayTools } = exchange.session.view;
    const own = gatewayTools.length > 0 && gatewayTools.find(({ definition }) => definition.name === params.value.name);
    return own
      ? runGatewayTool(own, params, exchange)
      : callTool(params, exchange, { legacy: exchange.revision !== MODERN });
  });
}

export interface CallOptions {
  /** Shape the result as the tool is listed to a legacy client. */
  legacy?: boolean;
  /** Throws to refuse the tool. It sees the entry that will run, even if the catalogue changes meanwhile. */
  admit?(grant: Grant): void;
}

/** Calls a server's tool through the pipeline. `params` are those of `tools/call`. Rejects with an `RpcError`. */
export async function callTool(params: Json, caller: Caller, options: CallOptions, triesLeft = 2): Promise<Json> {
  const { session } = caller;
  const target = required(params, 'name', 'string');
  const args = argumentsOf(params);
  const grant = session.view.resolve('tools', target) ?? (await resolveLate(session, 'tools', target));
  if (grant) options.admit?.(grant);
  const tool = grant?.entry.definition;
  try {
    const result = await session.broker.pipeline({
      method: 'tools/call',
      caller,
      target,
      grant,
      params: forServer(params, grant?.entry.name),
      arguments: args,
      tool,
      subscriber: undefined,
      cache: undefined,
    });
    const linked = relink(result, (grant as Grant).entry, session);
    return options.legacy ? resultForLegacy(linked, tool as Json) : linked;
  } catch (error) {
    if (!(error instanceof OutdatedGrant)) throw error;
    if (triesLeft > 1) return callTool(params, caller, options, triesLeft - 1);
    throw new Refusal('unavailable', `${target} changed as its server started. The call did not run.`);
  }
}

export function argumentsOf(params: Json): Json {
  return optional(params, 'arguments', 'object') ? (params.get('arguments') as Json) : EMPTY;
}

function forServer(params: Json, name: string | undefined): Json {
  const { value } = params;
  if (value.arguments != null && value.task === undefined) return value.name === name ? params : params.with({ name });
  // Tasks are not offered, so a request for one runs as a plain call.
  return params.with({ name, arguments: argumentsOf(params), task: undefined });
}

const gatewayChecks = new WeakMap<GatewayTool, Check>();

function runGatewayTool(tool: GatewayTool, params: Json, caller: Caller): Json | Promise<Json> {
  const { name, inputSchema } = tool.definition;
  const args = argumentsOf(params);
  const fault = getOrCreate(gatewayChecks, tool, () => compileSchema(inputSchema))(args.value, 'arguments');
  if (!fault) return tool.run(args, caller);
  caller.session.broker.turnedAway.emit({ agent: caller.agent.name, target: name, reason: 'invalid' });
  throw invalidArguments(name, fault);
}
