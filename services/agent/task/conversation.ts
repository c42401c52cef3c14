/** Talks with a model until it calls a function that settles the matter. Its mistakes go back to it to be mended. */
import { LIMITS } from '../../core/limits.ts';
import { messageOf, RpcError } from '../../core/protocol/errors.ts';
import { Json } from '../../core/protocol/json.ts';
import { findAmbiguity } from '../../core/protocol/json-scan.ts';
import { compileSchema } from '../../core/support/schema.ts';
import { Halt } from '../halt.ts';
import type { FunctionCall, FunctionDefinition, Message, Reply } from '../models/chat.ts';
import type { Task } from './task.ts';

const TURNS = 8;
const CALLS_PER_TURN = 8;

export interface Move<T> extends FunctionDefinition {
  /** A string is an answer to the model, and the talk goes on. So it does if this throws an `RpcError`. */
  make(args: Json): T | string | Promise<T | string>;
}

export async function converse<T extends object>(
  task: Task,
  instructions: string,
  brief: object,
  moves: readonly Move<T>[],
): Promise<T> {
  const messages: Message[] = [
    { role: 'system', content: instructions },
    { role: 'user', content: JSON.stringify(brief) },
  ];
  let lastWord = '';
  for (let turn = 0; turn < TURNS; turn++) {
    const reply = await task.ask(messages, moves);
    const calls = reply.calls.slice(0, CALLS_PER_TURN);
    messages.push(echoOf(reply, calls));
    if (calls.length === 0) {
      lastWord = `Answer only by calling one of ${namesOf(moves)}.`;
      messages.push({ role: 'user', content: lastWord });
    }
    for (const call of calls) {
      const outcome = await attempt(call, moves);
      if (typeof outcome !== 'string') return outcome;
      lastWord = outcome;
      messages.push({ role: 'tool', tool_call_id: call.id, content: outcome });
    }
  }
  throw new Halt(`The model gave no usable answer in ${TURNS} turns. It was last told: ${lastWord.slice(0, 300)}`);
}

async function attempt<T>(call: FunctionCall, moves: readonly Move<T>[]): Promise<T | string> {
  const move = moves.find(({ name }) => name === call.name);
  if (!move) return `Refused: there is no function "${call.name}". Call one of ${namesOf(moves)}.`;
  const args = argumentsOf(call);
  if (typeof args === 'string') return `Refused: ${args}.`;
  const fault = compileSchema(move.parameters)(args.value, 'arguments');
  if (fault) return `Refused: ${fault}.`;
  try {
    return await move.make(args);
  } catch (error) {
    if (error instanceof RpcError) return `Refused: ${error.message}`;
    throw error;
  }
}

/** Or what is wrong with them. */
function argumentsOf(call: FunctionCall): Json | string {
  try {
    const args = Json.parse(call.arguments);
    return findAmbiguity(args.text, LIMITS.nesting) ?? args;
  } catch (error) {
    return `the arguments are not JSON (${messageOf(error)})`;
  }
}

function echoOf({ content, reasoning }: Reply, calls: FunctionCall[]): Message {
  const toolCalls = calls.map((call) => {
    // Local servers parse the calls in a history, and refuse the request if one is malformed.
    const args = typeof argumentsOf(call) === 'string' ? '{}' : call.arguments;
    return { id: call.id, type: 'function' as const, function: { name: call.name, arguments: args } };
  });
  return {
    role: 'assistant',
    content,
    ...(calls.length > 0 && { tool_calls: toolCalls }),
    ...(reasoning && { reasoning_content: reasoning }),
  };
}

function namesOf(moves: readonly FunctionDefinition[]): string {
  return moves.map(({ name }) => name).join(', ');
}
