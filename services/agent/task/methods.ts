/** The wire of tasks. A task is journalled in the store of runs, and like a run it has one driver at a time. */
import type { Caller } from '../../core/caller.ts';
import { invalidParams } from '../../core/protocol/errors.ts';
import { Json } from '../../core/protocol/json.ts';
import { optional, required } from '../../core/protocol/params.ts';
import { ignore } from '../../core/support/waiting.ts';
import { Journal, type JournalText, readJournal } from '../../core/workflow/journal.ts';
import { WORKFLOW_LIMITS } from '../../core/workflow/limits.ts';
import { readCount, readDecisions, readId, readStrings } from '../../core/workflow/params.ts';
import { noSuchRun, type Workflows } from '../../core/workflow/workflows.ts';
import type { Chat } from '../models/chat.ts';
import { Memory } from './memory.ts';
import { sit } from './sitting.ts';
import { type Charter, DEFAULT_LIMITS, type Limits } from './types.ts';

const TASKS = 'tasks';
const TASK_CHARS = 100_000;

export interface Services {
  readonly workflows: Workflows;
  /** The model of this name and its fallbacks. Throws an `RpcError` if there is none. */
  chatFor(name: string): Chat;
}

export function runTask(services: Services, params: Json, caller: Caller): Promise<Json> {
  const charter = readCharter(params, caller);
  const key = { owner: TASKS, id: charter.id };
  // An unknown model is refused before the id is taken.
  services.chatFor(charter.model);
  return services.workflows.exclusively(key, async (claim) => {
    if (claim.text !== undefined) throw invalidParams(`There is already a task "${key.id}". Resume it instead.`);
    const journal = new Journal(claim);
    await journal.begin({ charter });
    return proceed(services, charter, journal, [], params, caller);
  });
}

export function resumeTask(services: Services, params: Json, caller: Caller): Promise<Json> {
  const key = { owner: TASKS, id: readId(params) };
  services.workflows.assertIdle(key);
  return services.workflows.exclusively(key, (claim) => {
    const { header, records } = readJournal(claim.text ?? noSuchRun(key));
    const charter = header.value.charter as Charter;
    // By now its first workflows may have expired, and with them the memory of their writes.
    if (charter.createdAt + WORKFLOW_LIMITS.keptMs < caller.session.broker.host.now()) noSuchRun(key);
    return proceed(services, charter, new Journal(claim), records, params, caller);
  });
}

async function proceed(
  { workflows, chatFor }: Services,
  charter: Charter,
  journal: Journal,
  records: JournalText['records'],
  params: Json,
  caller: Caller,
): Promise<Json> {
  const memory = new Memory(journal, records);
  const yes = optional(params, 'yes', 'boolean') ?? false;
  // An approval is of a plan that has been seen, never of one that is yet to be made under that key.
  const approved = readStrings(params, 'approve').filter((key) => memory.has(`decision ${key}`));
  const isApproved = (key: string): boolean => yes || approved.includes(key);
  const limits = readLimits(params, charter.limits);
  const terms = { charter, memory, workflows, limits, isApproved, decisions: readDecisions(params) };
  try {
    return Json.of({ ...(await sit(terms, chatFor(charter.model), caller)) });
  } finally {
    await journal.stored.catch(ignore);
  }
}

function readCharter(params: Json, { session: { broker } }: Caller): Charter {
  const task = required(params, 'task', 'string').trim();
  if (!task || task.length > TASK_CHARS) throw invalidParams(`"task" must have from 1 to ${TASK_CHARS} characters`);
  const agent = optional(params, 'agent', 'string') ?? 'local';
  if (!broker.agents.named(agent)) throw invalidParams(`There is no agent "${agent}"`);
  const nonce = broker.host.sha256(broker.host.randomId()).slice(0, 12);
  return {
    id: params.value.id == null ? nonce : readId(params),
    task,
    agent,
    allow: params.value.allow == null ? ['*'] : readStrings(params, 'allow'),
    model: optional(params, 'model', 'string') ?? 'default',
    limits: readLimits(params, DEFAULT_LIMITS),
    createdAt: broker.host.now(),
    nonce,
  };
}

function readLimits(params: Json, { rounds, calls, tokens }: Limits): Limits {
  return {
    rounds: readCount(params, 'maxRounds') ?? rounds,
    calls: readCount(params, 'maxCalls') ?? calls,
    tokens: readCount(params, 'maxTokens') ?? tokens,
  };
}
