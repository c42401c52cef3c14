import type { Entry } from '../catalogue/entry.ts';
import type { Host } from '../host.ts';
import { messageOf, Refusal } from '../protocol/errors.ts';
import type { Json } from '../protocol/json.ts';
import { type Check, compileForeignSchema } from '../support/schema.ts';
import type { Call, Stage } from './call.ts';

/** Checks a tool's arguments against its schema, which is compiled at the first call. */
export function validate(host: Host): Stage {
  const checks = new WeakMap<Json, Check>();

  function compile({ definition, alias }: Entry): Check {
    let check: Check = () => undefined;
    try {
      check = compileForeignSchema(definition.get('inputSchema') as Json);
    } catch (error) {
      host.log.warn('A schema is left to its server to enforce', { tool: alias, cause: messageOf(error) });
    }
    checks.set(definition, check);
    return check;
  }

  return (next) => (call) => {
    const { entry } = call.grant;
    const check = call.tool && (checks.get(call.tool) ?? compile(entry));
    const fault = check?.(call.arguments.value, 'arguments');
    if (fault && !isLeftToServer(call, check as Check)) throw invalidArguments(entry.alias, fault);
    return next(call);
  };
}

/** Models write null for an optional argument that they leave out, and many servers take it so. Ours rely on this stage. */
function isLeftToServer({ grant, arguments: args }: Call, check: Check): boolean {
  if (grant.entry.server.definition.resident || grant.entry.server.definition.seesCaller) return false;
  const given = Object.entries(args.value).filter(([, value]) => value !== null);
  return check(Object.fromEntries(given), 'arguments') === undefined;
}

export function invalidArguments(tool: string, fault: string): Refusal {
  return new Refusal('invalid', `Invalid arguments for ${tool}: ${fault}.`);
}
