/** Prompts, and completion for them and for resource templates. */
import { invalidParams } from '../../../../services/core/protocol/errors.ts';
import type { JsonObject } from '../../../../services/core/protocol/json.ts';
import type { Completer, Context } from '../context.ts';
import type { Prompt } from '../prompts.ts';

/** MCP's limit. */
const MOST_COMPLETIONS = 100;

export async function getPrompt({ listed, handler }: Prompt, given: unknown, context: Context): Promise<JsonObject> {
  const args = textsOf(given);
  const missing = listed.arguments?.find(({ name, required }) => required && args[name] === undefined);
  if (missing) throw invalidParams(`The prompt "${listed.name}" needs the argument "${missing.name}"`);
  const made = await handler(args, context);
  const messages = typeof made === 'string' ? [{ role: 'user', content: { type: 'text', text: made } }] : made;
  return { description: listed.description, ...(Array.isArray(messages) ? { messages } : messages) };
}

export async function complete(
  completers: Record<string, Completer> | undefined,
  params: JsonObject,
  context: Context,
): Promise<JsonObject> {
  const { name = '', value: typed = '' } = textsOf(params.argument);
  const completer = completers && Object.hasOwn(completers, name) ? completers[name] : undefined;
  const values =
    typeof completer === 'function'
      ? await completer(typed, textsOf((params.context as JsonObject | undefined)?.arguments), context)
      : (completer ?? []).filter((value) => value.toLowerCase().startsWith(typed.toLowerCase()));
  const total = values.length;
  return { completion: { values: values.slice(0, MOST_COMPLETIONS), total, hasMore: total > MOST_COMPLETIONS } };
}

/** With no prototype, so that an argument named `constructor` is as absent as any other. */
function textsOf(given: unknown): Record<string, string> {
  const texts: Record<string, string> = Object.create(null);
  for (const [name, value] of Object.entries(given ?? {})) {
    if (value === null) continue;
    if (typeof value !== 'string') throw invalidParams(`"${name}" must be a string`);
    texts[name] = value;
  }
  return texts;
}
