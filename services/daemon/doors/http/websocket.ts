/** `/ws`: the frames of the local socket, one to a WebSocket message, for apps on a stock device. */
import { type IncomingMessage, STATUS_CODES } from 'node:http';
import type { Duplex } from 'node:stream';
import { WebSocketServer } from 'ws';
import type { Agent } from '../../../core/guard/agent.ts';
import type { RpcError } from '../../../core/protocol/errors.ts';
import { formatError, NO_ID } from '../../../core/protocol/message.ts';
import { replyThrough } from '../../../core/session/reply.ts';
import { clientFrameOf } from '../../io/body.ts';
import { watchBacklog } from '../backlog.ts';
import type { HttpDoor } from './door.ts';
import { HttpRefusal } from './respond.ts';
import { discoveryOf } from './visit.ts';

const GOING_AWAY = 1001;

export function acceptWebSocket(
  door: HttpDoor,
  agent: Agent,
  request: IncomingMessage,
  socket: Duplex,
  head: Buffer,
): void {
  const [path, query = ''] = (request.url ?? '').split('?');
  if (path !== '/ws') throw new HttpRefusal('not-found', 'The WebSocket endpoint is /ws');
  const discovery = discoveryOf(query);
  // OpenHarmony's client sends the header empty, which the library would refuse.
  if (!request.headers['sec-websocket-protocol']) delete request.headers['sec-websocket-protocol'];

  const server = new WebSocketServer({ noServer: true, clientTracking: false, maxPayload: door.maxRequestBytes });
  server.handleUpgrade(request, socket, head, (peer) => {
    const outlet = (text: string): boolean => {
      // One system call for all the messages of this turn.
      if (!socket.writableCorked) {
        socket.cork();
        setImmediate(() => socket.uncork());
      }
      peer.send(text);
      watchBacklog(socket);
      return peer.readyState === peer.OPEN;
    };
    peer.on('error', () => peer.close());
    try {
      const session = door.broker.openSession(agent, { outlet, discovery });
      const reply = replyThrough(outlet);
      peer.on('message', (data) => session.receive(clientFrameOf(data as Buffer), reply));
      peer.on('close', () => session.close());
      session.closed.on(() => peer.close(GOING_AWAY));
    } catch (error) {
      outlet(formatError(NO_ID, error as RpcError));
      peer.close(GOING_AWAY);
    }
  });
}

export function refuseUpgrade(socket: Duplex, refusal: HttpRefusal): void {
  const body = formatError(NO_ID, refusal);
  const headers = { ...refusal.headers, 'content-type': 'application/json', 'content-length': Buffer.byteLength(body) };
  const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}\r\n`);
  const head = `HTTP/1.1 ${refusal.status} ${STATUS_CODES[refusal.status]}\r\nconnection: close\r\n${lines.join('')}`;
  socket.end(`${head}\r\n${body}`, () => socket.destroy());
}
