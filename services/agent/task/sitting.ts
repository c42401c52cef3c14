/** One request's worth of a task: from the top to its end, or to where it must stop. */
import { type Caller, onBehalfOf } from '../../core/caller.ts';
import { Pattern, type Subject } from '../../core/guard/pattern.ts';
import { invalidParams, RpcError } from '../../core/protocol/errors.ts';
import { Json, type JsonObject } from '../../core/protocol/json.ts';
import { Halt, Waiting } from '../halt.ts';
import type { Chat } from '../models/chat.ts';
import { solve } from './solve.ts';
import type { Task } from './task.ts';
import type { TaskResult } from './types.ts';

export type Terms = Pick<Task, 'charter' | 'limits' | 'memory' | 'workflows' | 'decisions' | 'isApproved'>;

export async function sit(terms: Terms, chat: Chat, requester: Caller): Promise<TaskResult> {
  const { charter, memory, limits } = terms;
  let reports = 0;
  const report = (message: unknown, _meta?: JsonObject): void =>
    requester.progress(Json.object({ progress: ++reports, message, _meta }));
  const caller = actAs(charter.agent, requester, ({ value }) => report(value.message, value._meta as JsonObject));
  const abort = new AbortController();
  caller.cancellation.on(() => abort.abort());

  const afford = (tokens: number): void => {
    const spent = memory.spent.promptTokens + memory.spent.completionTokens;
    if (spent + tokens > limits.tokens) throw new Halt(`Going on would pass the limit of ${limits.tokens} tokens.`);
  };
  const task: Task = {
    ...terms,
    caller,
    report,
    questions: { plans: [], unknown: [] },
    written: new Set(),
    ask: (messages, functions) =>
      chat({
        messages,
        functions,
        signal: abort.signal,
        afford,
        spent: (usage) => memory.spend(usage),
        notice: report,
      }),
  };
  const result = (status: TaskResult['status'], answer: string): TaskResult => {
    return { id: charter.id, status, answer, ...task.questions, usage: memory.spent };
  };

  const patterns = charter.allow.map((text) => new Pattern(text));
  try {
    const covers = (entry: Subject): boolean => patterns.some((each) => each.names(entry));
    const { done, answer } = await solve(task, { task: charter.task, covers });
    return result(done ? 'completed' : 'failed', answer);
  } catch (error) {
    if (abort.signal.aborted) return result('failed', 'The task was cancelled.');
    if (!(error instanceof Halt || error instanceof RpcError)) throw error;
    return result(error instanceof Waiting ? 'waiting' : 'failed', error.message);
  } finally {
    caller.session.close();
  }
}

/** The owner asks for a task, but a model never acts with the owner's rights unless it is told to. */
function actAs(name: string, requester: Caller, progress: Caller['progress']): Caller {
  const { broker } = requester.session;
  const agent = broker.agents.named(name);
  if (!agent) throw invalidParams(`There is no agent "${name}"`);
  const session = broker.openSession(agent, {});
  const caller = { ...onBehalfOf(requester, { progress }), agent, session };
  requester.cancellation.on(() => caller.cancellation.cancel());
  session.closed.on(() => caller.cancellation.cancel());
  return caller;
}
