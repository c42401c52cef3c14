/**
 * Scripts run `ohmcp call` in loops, and loading the command parser and an MCP client would cost as much as starting
 * Node. So the usual case goes straight to the local socket, which needs no handshake.
 */
import type { Socket } from 'node:net';
import type { Progress } from '../../../interfaces/node/wire.ts';
import { LIMITS } from '../../core/limits.ts';
import { RpcError } from '../../core/protocol/errors.ts';
import { Json } from '../../core/protocol/json.ts';
import { Home } from '../../daemon/home.ts';
import { dialSocket } from '../../daemon/io/dial.ts';
import { lineReader } from '../../daemon/io/lines.ts';
import { toolArguments } from './arguments.ts';
import { type Request, runCall } from './run.ts';

/** False, with nothing done, for any other command line, and if no daemon is running. */
export async function callByShortcut([command, ...words]: string[]): Promise<boolean> {
  const [name, ...rest] = words.filter((word) => word !== '--json');
  if (command !== 'call' || name === undefined || process.env.OHMCP_URL) return false;
  if ([name, ...rest].some((word) => /^-./.test(word))) return false;
  const socket = await dialSocket((await Home.locate()).socket);
  if (!socket) return false;
  try {
    await runCall(oneAtATime(socket), name, await toolArguments(rest), words.includes('--json'));
    return true;
  } finally {
    socket.destroy();
  }
}

function oneAtATime(socket: Socket): Request {
  let id = 0;
  return (method, params, { onProgress } = {}) =>
    new Promise((resolve, reject) => {
      if (socket.destroyed) return reject(new Error('The daemon has stopped. The call did not run.'));
      const read = lineReader(2 * LIMITS.resultBytes, {
        line(text) {
          const message = Json.raw(text);
          const [result, error] = [message.get('result'), message.get('error')];
          if (result) resolve(result);
          else if (error) reject(RpcError.received(error));
          else if (message.value.method === 'notifications/progress') onProgress?.(message.value.params as Progress);
        },
        overflow: () => socket.destroy(),
      });
      socket.removeAllListeners('data').on('data', read);
      socket.on('close', () => reject(new Error('The daemon closed the connection. The call may have run.')));
      const request = { jsonrpc: '2.0', id: ++id, method, params: params.with({ _meta: { progressToken: id } }) };
      socket.write(`${Json.object(request).text}\n`);
    });
}
