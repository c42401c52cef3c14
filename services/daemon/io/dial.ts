import { connect, type Socket } from 'node:net';
import { codeOf } from './files.ts';

/** Undefined if nothing listens at `path`. */
export function dialSocket(path: string): Promise<Socket | undefined> {
  return new Promise((resolve, reject) => {
    const socket = connect(path, () => resolve(socket));
    socket.on('error', (error) =>
      ['ENOENT', 'ECONNREFUSED'].includes(codeOf(error) ?? '') ? resolve(undefined) : reject(error),
    );
  });
}
