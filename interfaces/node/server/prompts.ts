import type { JsonObject } from '../../../services/core/protocol/json.ts';
import type { Awaitable, Completer, Context, Message } from './context.ts';
import { Registry } from './registry.ts';

const PLACEHOLDER = /\{\{([^{}]*)\}\}/g;
const PLAIN_NAME = /^[\p{L}\p{N}_.-]+$/u;

export interface PromptArgument {
  name: string;
  title?: string;
  description?: string;
  required?: boolean;
}

export interface PromptDescription {
  name: string;
  title?: string;
  description?: string;
  /** Without it, each placeholder of a template is a required argument. */
  arguments?: readonly PromptArgument[];
  icons?: object[];
  _meta?: JsonObject;
}

/** A string is one message from the user. */
export type PromptHandler = (
  args: Record<string, string | undefined>,
  context: Context,
) => Awaitable<string | Message[] | { description?: string; messages: Message[] }>;

export type PromptSource = ({ template: string } | { handler: PromptHandler }) & {
  /** By argument. */
  complete?: Record<string, Completer>;
};

export interface Prompt {
  readonly listed: PromptDescription;
  readonly template: string | undefined;
  readonly handler: PromptHandler;
  readonly complete: Record<string, Completer> | undefined;
}

export class Prompts extends Registry<Prompt> {
  constructor() {
    super('prompt');
  }

  add(prompt: PromptDescription & PromptSource): void {
    this.insert(prompt.name, () => define(prompt));
  }
}

function define(prompt: PromptDescription & Partial<Omit<Prompt, 'listed'>>): Prompt {
  const { template, handler, complete, ...listed } = prompt;
  if (typeof handler === 'function') return { listed, template: undefined, handler, complete };
  if (typeof template !== 'string') throw new Error('it needs a "template" or a "handler" function');
  const placeholders = new Set(Array.from(template.matchAll(PLACEHOLDER), ([, inside = '']) => inside.trim()));
  listed.arguments ??= [...placeholders].flatMap((name) => (PLAIN_NAME.test(name) ? { name, required: true } : []));
  const declared = new Set(listed.arguments.map(({ name }) => name));
  // One pass, so that an argument's text stays data. Braces that name no argument are the template's own text.
  const fill: PromptHandler = (args) =>
    template.replace(PLACEHOLDER, (whole, inside: string) =>
      declared.has(inside.trim()) ? (args[inside.trim()] ?? '') : whole,
    );
  return { listed, template, handler: fill, complete };
}
