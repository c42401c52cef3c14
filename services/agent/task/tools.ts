/** The tools of a job, as a model is shown them. */
import type { Entry } from '../../core/catalogue/entry.ts';
import { freshen } from '../../core/methods/lists.ts';
import { Json } from '../../core/protocol/json.ts';
import { NO_ID } from '../../core/protocol/message.ts';
import { LegacyExchange } from '../../core/session/legacy-exchange.ts';
import type { Job, Task } from './task.ts';

const TOOLS_SHOWN = 8;
const CANDIDATES = 100;
const DESCRIPTION_CHARS = 1000;

/** All of them if they are few, and otherwise those that best fit the query. */
export async function findTools({ caller: { session } }: Task, job: Job, query: string): Promise<object[]> {
  await freshen(session, 'tools');
  const covered = session.view.visible('tools').filter(job.covers);
  if (covered.length <= TOOLS_SHOWN) return covered.map(describe);

  const params = Json.of({ query, limit: CANDIDATES });
  const request = { kind: 'request', id: NO_ID, method: 'ohmcp/tools.search', params } as const;
  const { value } = await session.broker.methods.handle(new LegacyExchange(session, request, undefined));
  const hits = (value.tools as { name: string }[]).flatMap(
    ({ name }) => session.view.resolve('tools', name)?.entry ?? [],
  );
  return hits.filter(job.covers).slice(0, TOOLS_SHOWN).map(describe);
}

function describe({ alias, definition, traits }: Entry): object {
  const { description = '', inputSchema, outputSchema } = definition.value;
  const brief = String(description).slice(0, DESCRIPTION_CHARS);
  return { name: alias, description: brief, writes: traits.writes, inputSchema, outputSchema };
}
