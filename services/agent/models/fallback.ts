/** Tries each model in turn, and each more than once if its failure may pass. */
import { setTimeout as sleep } from 'node:timers/promises';
import { APIError } from 'openai';
import { messageOf } from '../../core/protocol/errors.ts';
import { Halt } from '../halt.ts';
import type { Candidate, Chat, ChatRequest, Model, Reply } from './chat.ts';
import { complete, Hopeless } from './completion.ts';

const ATTEMPTS = 3;
const FIRST_PAUSE_MS = 250;
/** A model that asks for longer is passed over. */
const LONGEST_PAUSE_MS = 60_000;
const CAUSE_CHARS = 1000;

/** A model that has failed is not asked again by this `Chat`, so a task pays for each outage once. */
export function chatWith(candidates: readonly Candidate[], redact: (text: string) => string): Chat {
  const failures = new Map<string, string>();
  return async (asked) => {
    // A provider's error may quote the key that it was sent.
    const request = { ...asked, notice: (text: string): void => asked.notice(redact(text)) };
    for (const { name, open } of candidates) {
      if (failures.has(name)) continue;
      try {
        const model = open();
        return await model.whileRunning(() => persist(name, model, request));
      } catch (error) {
        if (error instanceof Halt || request.signal.aborted) throw error;
        const failure = `The model "${name}" failed: ${causeOf(error)}`;
        failures.set(name, failure);
        request.notice(failure);
      }
    }
    throw new Halt(redact([...failures.values()].join('\n')));
  };
}

async function persist(name: string, model: Model, request: ChatRequest): Promise<Reply> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await complete(model, request);
    } catch (error) {
      const pauseMs = retryAfterMs(error) ?? FIRST_PAUSE_MS * 2 ** (attempt - 1) * (1 + Math.random());
      if (attempt === ATTEMPTS || !mayPass(error) || pauseMs > LONGEST_PAUSE_MS || request.signal.aborted) throw error;
      request.notice(`Asking "${name}" again in ${Math.round(pauseMs)} ms: ${causeOf(error)}`);
      await sleep(pauseMs, undefined, { signal: request.signal });
    }
  }
}

function mayPass(error: unknown): boolean {
  if (error instanceof Halt || error instanceof Hopeless) return false;
  const status = error instanceof APIError ? error.status : undefined;
  return status === undefined || status === 408 || status === 429 || status >= 500;
}

/** The header holds seconds or a date. */
function retryAfterMs(error: unknown): number | undefined {
  const header = error instanceof APIError ? error.headers?.get('retry-after') : undefined;
  const ms = /^[\d.]+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return Number.isNaN(ms) ? undefined : Math.max(0, ms);
}

/** Of a failed connection the library says only that it failed. */
function causeOf(error: unknown): string {
  return messageOf((error instanceof APIError && error.cause) || error).slice(0, CAUSE_CHARS);
}
