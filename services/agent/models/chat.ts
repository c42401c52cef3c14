/** What the planner needs of a model, and what a model client needs of its host. */
import type { ChatCompletionMessageParam } from 'openai/resources/chat/completions';
import type { JsonObject } from '../../core/protocol/json.ts';

export type Message = ChatCompletionMessageParam;

export interface FunctionDefinition {
  readonly name: string;
  readonly description: string;
  readonly parameters: JsonObject;
}

export interface FunctionCall {
  id: string;
  name: string;
  /** As the model wrote them, which need not be JSON. */
  arguments: string;
}

export interface Reply {
  content: string;
  /** DeepSeek refuses a conversation whose tool calls come back without it. */
  reasoning: string;
  calls: FunctionCall[];
}

export interface Usage {
  promptTokens: number;
  completionTokens: number;
}

export interface ChatRequest {
  readonly messages: readonly Message[];
  readonly functions: readonly FunctionDefinition[];
  readonly signal: AbortSignal;
  /** Throws if this many more tokens may not be spent. It is asked before each attempt, and as a reply grows. */
  afford(tokens: number): void;
  /** For each attempt that a model took up, whole or cut. */
  spent(usage: Usage): void;
  notice(text: string): void;
}

export type Chat = (request: ChatRequest) => Promise<Reply>;

/** One configured model, with its preset and variables filled in. */
export interface Model {
  readonly baseUrl: string;
  readonly model: string;
  readonly apiKey: string | undefined;
  readonly timeoutMs: number | undefined;
  readonly fetch: typeof fetch;
  /** Has its program running, if it has one, for as long as `work` takes. */
  whileRunning<T>(work: () => Promise<T>): Promise<T>;
}

/** A model in a chain of fallbacks. Opening it throws if its entry is faulty. */
export interface Candidate {
  readonly name: string;
  open(): Model;
}
