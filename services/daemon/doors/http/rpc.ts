/** `/rpc`: the same methods for scripts. No handshake, one JSON reply, and a refusal shows in the status. */
import { CODES, Refusal, type RpcError } from '../../../core/protocol/errors.ts';
import { formatError } from '../../../core/protocol/message.ts';
import type { HttpDoor } from './door.ts';
import { sendAnswer, sendEmpty, sendJson } from './respond.ts';
import { cancelOnHangUp } from './stateless.ts';
import { discoveryOf, type Visit } from './visit.ts';

export function addRpc(door: HttpDoor): void {
  door.route('POST', '/rpc', { access: 'agent', handle: (visit) => answerRpc(door, visit) });
}

/** The status for one of the broker's own refusals, if it has one. Only the owner learns that a name is unknown. */
export function statusOfRefusal(error: RpcError | undefined, isOwner: boolean): number | undefined {
  if (!(error instanceof Refusal)) return undefined;
  if (error.reason === 'limited') return 429;
  return ['denied', 'unapproved'].includes(error.reason) || (error.reason === 'unknown' && !isOwner) ? 403 : undefined;
}

export function retryAfter(error: RpcError | undefined): { 'retry-after'?: string } {
  const ms =
    error instanceof Refusal && error.code === CODES.limited ? (error.details?.retryAfterMs ?? 1000) : undefined;
  return ms === undefined ? {} : { 'retry-after': `${Math.ceil(ms / 1000)}` };
}

export function answerRpc(door: HttpDoor, visit: Visit): void {
  const { response, agent, query } = visit;
  const frame = door.readFrame(visit);
  const begun = door.stateless.of(agent, discoveryOf(query)).receive(frame, {
    send: () => false,
    finish(text, error, parts) {
      if (text === undefined) return sendEmpty(response, 202);
      const status = statusOfRefusal(error, agent.isOwner);
      if (status && frame.kind === 'request')
        sendJson(response, status, formatError(frame.id, error as RpcError), retryAfter(error));
      else if (frame.kind === 'invalid') sendJson(response, 400, text);
      else sendAnswer(response, text, parts);
    },
  });
  cancelOnHangUp(response, begun);
}
