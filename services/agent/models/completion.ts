/** One streamed request to one model. */
import OpenAI from 'openai';
import type { ChatCompletionChunk } from 'openai/resources/chat/completions';
import { getOrCreate } from '../../core/support/collections.ts';
import type { ChatRequest, FunctionCall, Model, Reply } from './chat.ts';

const DEFAULT_TIMEOUT_MS = 5 * 60_000;
/** For a reply that is still growing, and for servers that count nothing. */
const BYTES_PER_TOKEN = 4;

type Delta = ChatCompletionChunk.Choice.Delta & { reasoning_content?: string };

/** Trying the same model again would end the same way. */
export class Hopeless extends Error {}

export async function complete(model: Model, request: ChatRequest): Promise<Reply> {
  const { timeoutMs = DEFAULT_TIMEOUT_MS } = model;
  const body = {
    model: model.model,
    messages: [...request.messages],
    tools: request.functions.map(({ name, description, parameters }) => {
      return { type: 'function' as const, function: { name, description, parameters } };
    }),
    stream: true as const,
    stream_options: { include_usage: true },
  };
  const estimate = { promptTokens: tokensIn(JSON.stringify(body)), completionTokens: 0 };
  request.afford(estimate.promptTokens);

  const timeout = AbortSignal.timeout(timeoutMs);
  const draft = new Draft();
  let isTakenUp = false;
  try {
    const signal = AbortSignal.any([request.signal, timeout]);
    const stream = await clientFor(model, timeoutMs).chat.completions.create(body, { signal });
    isTakenUp = true;
    for await (const chunk of stream) {
      estimate.completionTokens += tokensIn(draft.add(chunk));
      request.afford(estimate.promptTokens + estimate.completionTokens);
    }
    return draft.finish();
  } catch (error) {
    throw timeout.aborted ? new Hopeless(`it did not answer within ${timeoutMs} ms`) : error;
  } finally {
    const { usage } = draft;
    if (isTakenUp) {
      request.spent({
        promptTokens: Math.ceil(Number(usage?.prompt_tokens) || estimate.promptTokens),
        completionTokens: Math.ceil(Number(usage?.completion_tokens) || estimate.completionTokens),
      });
    }
  }
}

function clientFor({ baseUrl, apiKey, fetch }: Model, timeout: number): OpenAI {
  // The library insists on a key. Its own retries would cover no cut stream, and cannot be cancelled.
  return new OpenAI({ baseURL: baseUrl, apiKey: apiKey || 'none', fetch, timeout, maxRetries: 0, logLevel: 'off' });
}

function tokensIn(text: string): number {
  return Buffer.byteLength(text) / BYTES_PER_TOKEN;
}

/** A reply as it arrives. */
class Draft {
  usage: ChatCompletionChunk['usage'] = undefined;
  private content = '';
  private reasoning = '';
  private ending: string | undefined = undefined;
  private readonly calls = new Map<unknown, FunctionCall>();
  /** By index, the call that a piece without an id continues. */
  private readonly latestKeys = new Map<number, unknown>();

  /** Returns the text that the chunk added. */
  add({ choices, usage }: ChatCompletionChunk): string {
    const [choice] = choices ?? [];
    const { content, reasoning_content: reasoning, tool_calls: pieces }: Delta = choice?.delta ?? {};
    this.usage = usage ?? this.usage;
    this.ending = choice?.finish_reason ?? this.ending;
    this.content += content ?? '';
    this.reasoning += reasoning ?? '';
    let added = (content ?? '') + (reasoning ?? '');
    for (const { index, id, function: piece } of pieces ?? []) {
      // Some servers give every call the index 0, and tell them apart only by id.
      const known = this.calls.get(index);
      const key = id ? (known && known.id !== id ? id : index) : (this.latestKeys.get(index) ?? index);
      this.latestKeys.set(index, key);
      const call = getOrCreate(this.calls, key, () => {
        return { id: id || `call_${this.calls.size}`, name: '', arguments: '' };
      });
      call.name ||= piece?.name ?? '';
      call.arguments += piece?.arguments ?? '';
      added += piece?.arguments ?? '';
    }
    return added;
  }

  finish(): Reply {
    if (!this.ending) throw new Error('its reply was cut off');
    if (this.ending === 'length') throw new Hopeless('its reply ran into its length limit');
    return { content: this.content, reasoning: this.reasoning, calls: [...this.calls.values()] };
  }
}
