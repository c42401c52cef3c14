// The load generator's side of each transport.
import { once } from 'node:events';
import type { Readable, Writable } from 'node:stream';
import WebSocket from 'ws';
import { HttpConnection } from './http-connection.ts';
import { MODERN, type OnFrame, Session } from './session.ts';

export interface Endpoint {
  port: number;
  path: string;
  token?: string;
}

const NEWLINE = 10;
const join = (parts: Buffer[]): Buffer => (parts.length === 1 ? (parts[0] as Buffer) : Buffer.concat(parts));

function lineReader(onLine: OnFrame): (bytes: Buffer) => void {
  let parts: Buffer[] = [];
  return (bytes) => {
    let start = 0;
    for (let end = bytes.indexOf(NEWLINE); end >= 0; end = bytes.indexOf(NEWLINE, start)) {
      parts.push(bytes.subarray(start, end));
      onLine(join(parts));
      parts = [];
      start = end + 1;
    }
    if (start < bytes.length) parts.push(bytes.subarray(start));
  };
}

/** Every gateway measured here writes an event's data on one line. */
const eventReader = (onData: OnFrame): ((bytes: Buffer) => void) =>
  lineReader((line) => line.length > 6 && line.toString('latin1', 0, 6) === 'data: ' && onData(line.subarray(6)));

const baseHeaders = ({ token }: Endpoint): string =>
  `${token ? `authorization: Bearer ${token}\r\n` : ''}content-type: application/json\r\naccept: application/json, text/event-stream\r\n`;

/** Resolves with the response's head once its body has gone to `onFrame`. */
function post(
  connection: HttpConnection,
  path: string,
  headers: string,
  body: string,
  onFrame: OnFrame,
): Promise<string> {
  return new Promise((resolve, reject) => {
    const parts: Buffer[] = [];
    let head = '';
    let events: ((bytes: Buffer) => void) | undefined;
    connection.send('POST', path, headers, body, {
      head(text) {
        head = text;
        if (head.includes('text/event-stream')) events = eventReader(onFrame);
      },
      data: (bytes) => (events ? events(bytes) : parts.push(bytes)),
      end(error) {
        if (error || !head.startsWith('20', 9)) return reject(error ?? new Error(`${head}\n${join(parts)}`));
        if (parts.length > 0 && head.startsWith('200', 9)) onFrame(join(parts));
        return resolve(head);
      },
    });
  });
}

/** Streamable HTTP in either era, or `plain` JSON-RPC with no handshake. */
export async function httpSession(endpoint: Endpoint, style: 'legacy' | 'modern' | 'plain'): Promise<Session> {
  const connection = new HttpConnection(endpoint.port);
  let headers = baseHeaders(endpoint) + (style === 'modern' ? `mcp-protocol-version: ${MODERN}\r\n` : '');
  const session = new Session(
    (onFrame) => ({
      async send(text, method, tool) {
        const routing = style === 'modern' ? `mcp-method: ${method}\r\n${tool ? `mcp-name: ${tool}\r\n` : ''}` : '';
        const head = await post(connection, endpoint.path, headers + routing, text, onFrame);
        const sessionId = method === 'initialize' && /^mcp-session-id: .*/im.exec(head);
        if (sessionId) headers += `${sessionId[0]}\r\n`;
      },
      negotiated(version) {
        headers += `mcp-protocol-version: ${version}\r\n`;
      },
      farewell: () =>
        new Promise((end) => {
          if (style === 'legacy') connection.send('DELETE', endpoint.path, headers, '', { head() {}, data() {}, end });
          else end(undefined);
        }),
      close: () => connection.close(),
    }),
    style === 'modern',
  );
  return style === 'legacy' ? session.initialize() : session;
}

export async function sseSession(endpoint: Endpoint): Promise<Session> {
  const [stream, posts] = [new HttpConnection(endpoint.port), new HttpConnection(endpoint.port)];
  const headers = baseHeaders(endpoint);
  let onData: OnFrame;
  const announced = await new Promise<Buffer>((resolve, reject) => {
    onData = resolve;
    stream.send('GET', endpoint.path, headers, '', {
      head() {},
      data: eventReader((data) => onData(data)),
      end: reject,
    });
  });
  const { pathname, search } = new URL(announced.toString(), 'http://127.0.0.1');
  return new Session((onFrame) => {
    onData = onFrame;
    return {
      send: async (text) => void (await post(posts, pathname + search, headers, text, () => {})),
      close() {
        stream.close();
        posts.close();
      },
    };
  }).initialize();
}

/** Newline-delimited frames, with the requests of one turn joined into one write. */
export function lineSession(input: Readable, output: Writable): Promise<Session> {
  let batch = '';
  const flush = (): void => {
    output.write(batch);
    batch = '';
  };
  return new Session((onFrame) => {
    input.on('data', lineReader(onFrame));
    return {
      send(text) {
        if (!batch) process.nextTick(flush);
        batch += `${text}\n`;
        return undefined;
      },
      close: () => output.destroy(),
    };
  }).initialize();
}

export async function webSocketSession({ port, path, token }: Endpoint): Promise<Session> {
  const socket = new WebSocket(`ws://127.0.0.1:${port}${path}`, { headers: { authorization: `Bearer ${token}` } });
  await once(socket, 'open');
  return new Session((onFrame) => {
    socket.on('message', onFrame);
    return { send: (text) => void socket.send(text), close: () => socket.terminate() };
  }).initialize();
}
