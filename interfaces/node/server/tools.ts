import type { JsonObject } from '../../../services/core/protocol/json.ts';
import type { ToolDefinition } from '../../../services/core/protocol/types.ts';
import type { ToolResult } from '../connect.ts';
import type { Awaitable, Context } from './context.ts';
import { Registry } from './registry.ts';
import { type Accepted, type Parsed, type Schema, toJsonSchema } from './schema.ts';

/**
 * It returns an MCP result, or a value: a string becomes text, and an object becomes `structuredContent` and text.
 * What it throws becomes a result with `isError`, except that an `RpcError` is sent as a JSON-RPC error.
 */
export type ToolHandler<Input = undefined, Output = undefined> = (
  args: Input extends Schema ? Parsed<Input> : JsonObject,
  context: Context,
) => Output extends Schema ? Awaitable<Accepted<Output> | ToolResult<Accepted<Output>>> : unknown;

export interface ToolDescription<Input = undefined, Output = undefined>
  extends Pick<ToolDefinition, 'name' | 'title' | 'description' | 'annotations' | 'x-ohmcp'> {
  inputSchema?: Input;
  outputSchema?: Output;
  icons?: object[];
  _meta?: JsonObject;
}

/** An object's method, which is looked up at each call. */
export interface ToolMethod<Method extends string = string, Handler = unknown> {
  object: Record<Method, Handler>;
  method: Method;
}

export interface Tool {
  readonly listed: ToolDefinition;
  readonly inputSchema: Schema;
  readonly outputSchema: Schema | undefined;
  /** A function is held as a method too. */
  readonly target: ToolMethod<string, ToolHandler>;
}

type Code<Method extends string, Handler> = { handler: Handler } | ToolMethod<Method, Handler>;

export class Tools extends Registry<Tool> {
  constructor() {
    super('tool');
  }

  /**
   * @example
   * server.tools.add({
   *   name: 'add',
   *   inputSchema: z.object({ a: z.number(), b: z.number() }),
   *   handler: ({ a, b }) => ({ sum: a + b }),
   * });
   */
  add<
    const Input extends Schema | undefined = undefined,
    const Output extends Schema | undefined = undefined,
    Method extends string = string,
  >(tool: ToolDescription<Input, Output> & Code<Method, ToolHandler<NoInfer<Input>, NoInfer<Output>>>): void {
    this.insert(tool.name, () => define(tool as never));
  }
}

function define(tool: ToolDescription<Schema, Schema> & Partial<{ handler: ToolHandler } & Tool['target']>): Tool {
  const { handler, object, method = '', inputSchema = { type: 'object' }, outputSchema, ...described } = tool;
  const target: Tool['target'] = object ? { object, method } : { object: { handler } as never, method: 'handler' };
  if (typeof target.object[target.method] !== 'function') {
    throw new Error(object ? `its object has no method "${method}"` : 'it needs a "handler" function');
  }
  const listed = { ...described, inputSchema: { type: 'object', ...toJsonSchema(inputSchema, 'input') } };
  if (listed.inputSchema.type !== 'object') throw new Error('its inputSchema must describe an object');
  return {
    listed: outputSchema ? { ...listed, outputSchema: toJsonSchema(outputSchema, 'output') } : listed,
    inputSchema,
    outputSchema,
    target,
  };
}
