/** `/sse`: the old HTTP+SSE transport. The session lasts as long as its one stream. */
import { formatError } from '../../../core/protocol/message.ts';
import { replyThrough } from '../../../core/session/reply.ts';
import type { HttpDoor } from './door.ts';
import { EventWriter } from './event-writer.ts';
import { HttpSessions } from './http-sessions.ts';
import { HttpRefusal, sendEmpty, sendJson } from './respond.ts';
import { discoveryOf, type Visit } from './visit.ts';

export function addSse(door: HttpDoor): void {
  const sessions = new HttpSessions(door.broker);

  function open({ response, agent, query, path }: Visit): void {
    const opened = sessions.open(agent, discoveryOf(query));
    const stream = new EventWriter(response);
    stream.send(`${path}?sessionId=${opened.id}`, 'endpoint');
    opened.attach(stream);
    response.on('close', () => opened.session.close());
  }

  function post(visit: Visit): void {
    const { response, agent, query } = visit;
    const id = new URLSearchParams(query).get('sessionId');
    // The status tells a client that tries Streamable HTTP first to fall back.
    if (id === null) throw new HttpRefusal('wrong-method', 'Open this endpoint with GET', { allow: 'GET' });
    const { session } = sessions.get(id, agent);
    const frame = door.readFrame(visit);
    if (frame.kind === 'invalid') return sendJson(response, 400, formatError(frame.id, frame.error));
    sendEmpty(response, 202);
    session.receive(
      frame,
      replyThrough((text) => session.send(text)),
    );
  }

  door.route('GET', '/sse', { access: 'agent', handle: open });
  door.route('POST', '/sse', { access: 'agent', handle: post });
}
