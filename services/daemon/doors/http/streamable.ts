/** `/mcp`: Streamable HTTP in every revision. A request with no handshake is answered too. */
import type { RpcError } from '../../../core/protocol/errors.ts';
import { formatError, type Id, NO_ID, type Request } from '../../../core/protocol/message.ts';
import { BATCHING, LEGACY_REVISIONS, MODERN } from '../../../core/protocol/revisions.ts';
import { isModern, unsupportedVersion } from '../../../core/session/modern-exchange.ts';
import type { Session } from '../../../core/session/session.ts';
import type { HttpDoor } from './door.ts';
import { EventWriter } from './event-writer.ts';
import { type HttpSession, HttpSessions } from './http-sessions.ts';
import { findModernFault } from './modern-checks.ts';
import { PostReply } from './post-reply.ts';
import { HttpRefusal, sendEmpty, sendJson } from './respond.ts';
import { cancelOnHangUp } from './stateless.ts';
import { discoveryOf, type Visit } from './visit.ts';

export function addStreamable(door: HttpDoor): void {
  const sessions = new HttpSessions(door.broker);

  function post(visit: Visit): void {
    const { request, response, agent, query } = visit;
    const { headers } = request;
    const frame = door.readFrame(visit);
    if (frame.kind === 'invalid') return reject(visit, frame.id, frame.error);
    const version = headers['mcp-protocol-version'] as string | undefined;
    const id = frame.kind === 'request' ? frame.id : NO_ID;
    if (frame.kind === 'request' && (version === MODERN || isModern(frame.params))) {
      return postModern(visit, frame, door.stateless.of(agent, discoveryOf(query)));
    }

    const reply = new PostReply(response, headers.accept ?? '', false);
    const sessionId = headers['mcp-session-id'] as string | undefined;
    let session: Session;
    if (frame.kind === 'request' && frame.method === 'initialize') {
      const opened = sessions.open(agent, discoveryOf(query));
      reply.headers = { 'mcp-session-id': opened.id };
      session = opened.session;
    } else if (version !== undefined && version !== MODERN && !LEGACY_REVISIONS.includes(version)) {
      return reject(visit, id, unsupportedVersion(version));
    } else if (sessionId !== undefined && version !== MODERN) {
      session = sessions.get(sessionId, agent).session;
    } else {
      session = door.stateless.of(agent, discoveryOf(query), version === MODERN ? undefined : version);
    }
    if (frame.kind === 'batch' && (session.isStateless ? (version ?? BATCHING) : session.revision) !== BATCHING) {
      throw new HttpRefusal('malformed', `Batches exist only in revision ${BATCHING}`);
    }
    const begun = session.receive(frame, reply);
    if (session.isStateless) cancelOnHangUp(response, begun);
  }

  function sessionOf({ request: { headers }, agent }: Visit): HttpSession {
    const id = headers['mcp-session-id'] as string | undefined;
    if (id !== undefined && headers['mcp-protocol-version'] !== MODERN) return sessions.get(id, agent);
    throw new HttpRefusal('wrong-method', 'Use POST, or name a session in Mcp-Session-Id', { allow: 'POST' });
  }

  function listen(visit: Visit): void {
    sessionOf(visit).attach(new EventWriter(visit.response));
    visit.response.flushHeaders();
  }

  function end(visit: Visit): void {
    sessionOf(visit).session.close();
    sendEmpty(visit.response, 200);
  }

  door.route('POST', '/mcp', { access: 'agent', handle: post });
  door.route('GET', '/mcp', { access: 'agent', handle: listen });
  door.route('DELETE', '/mcp', { access: 'agent', handle: end });
}

function postModern(visit: Visit, frame: Request, session: Session): void {
  const { request, response } = visit;
  const fault = findModernFault(frame, request.headers, session);
  if (fault) return reject(visit, frame.id, fault);
  const reply = new PostReply(response, request.headers.accept ?? '*/*', true);
  cancelOnHangUp(response, session.receive(frame, reply));
}

function reject({ response }: Visit, id: Id, error: RpcError): void {
  sendJson(response, 400, formatError(id, error));
}
