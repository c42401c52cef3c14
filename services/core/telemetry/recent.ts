/** The last calls, for a person to look at. Slots are reused, and hold neither arguments nor results. */
import type { CallRecord, Outcome } from '../pipeline/audit.ts';
import { RpcError } from '../protocol/errors.ts';
import { Json } from '../protocol/json.ts';

const SLOTS = 200;
const NAME_CHARS = 200;
const CAUSE_CHARS = 4000;

export interface RecentCall {
  serial: number;
  /** When it ended, in milliseconds since the Unix epoch. */
  at: number;
  agent: string;
  /** The tool, prompt or resource. */
  target: string;
  outcome: Outcome;
  durationMs: number;
  cache: 'hit' | 'miss' | undefined;
  /** What the caller was told, if it went wrong. */
  cause: string | undefined;
}

export class RecentCalls {
  private readonly slots: RecentCall[] = [];
  private serial = 0;

  add({ attempt, outcome, durationMs, answer }: CallRecord, now: number): void {
    const serial = this.serial++;
    const slot = this.slots[serial % SLOTS] ?? this.newSlot();
    const target = attempt.grant ? attempt.grant.entry.alias : attempt.target;
    slot.serial = serial;
    slot.at = now;
    slot.agent = attempt.caller.agent.name;
    slot.target = target.length > NAME_CHARS ? cut(target, NAME_CHARS) : target;
    slot.outcome = outcome;
    slot.durationMs = durationMs;
    slot.cache = attempt.cache;
    slot.cause = outcome === 'ok' ? undefined : causeOf(answer);
  }

  /** Newest first. */
  list(): RecentCall[] {
    return this.slots.map((slot) => ({ ...slot })).sort((a, b) => b.serial - a.serial);
  }

  private newSlot(): RecentCall {
    const slot = {} as RecentCall;
    this.slots.push(slot);
    return slot;
  }
}

function causeOf(answer: unknown): string | undefined {
  if (!(answer instanceof Json)) return answer instanceof RpcError ? cut(answer.message, CAUSE_CHARS) : undefined;
  const { content } = answer.value;
  const text = Array.isArray(content) ? content.find((item) => typeof item?.text === 'string')?.text : undefined;
  return text && cut(text, CAUSE_CHARS);
}

/** A copy, because a slice would keep the whole of a long text alive. */
function cut(text: string, chars: number): string {
  return text.length > chars ? JSON.parse(JSON.stringify(`${text.slice(0, chars)}…`)) : text;
}
