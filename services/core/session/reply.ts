import type { RpcError } from '../protocol/errors.ts';
import type { Json } from '../protocol/json.ts';
import type { Id } from '../protocol/message.ts';

/** What an answer's text was joined from, for a transport that would rather not copy a long result. */
export interface ResultParts {
  readonly id: Id;
  readonly result: Json;
}

/** Where the answer to one frame goes. A transport with a single stream uses one for all frames. */
export interface Reply {
  /** Sends a message ahead of the answer. False if this transport carries nothing but the answer. */
  send(text: string): boolean;
  /** Called once for each frame, with no text if it needs no answer. `error` is what the text reports. */
  finish(text: string | undefined, error?: RpcError, parts?: ResultParts): void;
}

/** Takes the messages that belong to no request. False if there is no stream to carry one now. */
export type Outlet = (text: string) => boolean;

export function replyThrough(outlet: Outlet): Reply {
  return {
    send: outlet,
    finish(text) {
      if (text !== undefined) outlet(text);
    },
  };
}

/** Gathers the answers to a batch into one. */
export function batchReply(reply: Reply, size: number): Reply {
  const answers: string[] = [];
  let unfinished = size;
  return {
    send: (text) => reply.send(text),
    finish(text) {
      if (text !== undefined) answers.push(text);
      if (--unfinished === 0) reply.finish(answers.length > 0 ? `[${answers.join(',')}]` : undefined);
    },
  };
}
