// Compiled against the packed package, and never run. An expected error that does not occur fails the compilation.
import { connect, createServer, type ToolResult } from 'ohmcp';
import { z } from 'zod';

type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
declare function is<Expected>(): <Actual>(value: Actual) => Same<Expected, Actual>;
const { tools, resources } = createServer({ name: 'types' });

tools.add({
  name: 'zod',
  inputSchema: z.object({ city: z.string(), days: z.number().default(3) }),
  outputSchema: z.object({ total: z.number() }),
  handler({ city, days }, { signal }) {
    [is<string>()(city), is<number>()(days), is<AbortSignal>()(signal)] satisfies true[];
    return { total: days };
  },
});

tools.add({
  name: 'json',
  inputSchema: {
    type: 'object',
    properties: { tags: { type: 'array', items: { enum: ['a', 'b'] } }, note: { type: ['string', 'null'] } },
    required: ['tags'],
  },
  handler: ({ tags, note }) => [is<('a' | 'b')[]>()(tags), is<string | null | undefined>()(note)] satisfies true[],
});

resources.add({
  uriTemplate: 'x://{id}{/parts*}{?a,b}',
  read: ({ id, parts, b }) => [is<string>()(id), is<string[]>()(parts), is<string | undefined>()(b)] satisfies true[],
});

const outputSchema = z.object({ total: z.number() });
// @ts-expect-error The result does not fit its schema.
tools.add({ name: 'output', outputSchema, handler: () => ({ total: 'many' }) });
// @ts-expect-error The object has no such method.
tools.add({ name: 'method', object: { run() {} }, method: 'walk' });
// @ts-expect-error The method takes other arguments.
tools.add({ name: 'input', inputSchema: outputSchema, object: { run(_: { total: string }) {} }, method: 'run' });

is<ToolResult<number>>()(await (await connect()).callTool<number>('x')) satisfies true;
