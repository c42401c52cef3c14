// The floor for any broker on a socket: it copies bytes between one client and one server, and reads none of them.
//   node forwarder.mjs SOCKET COMMAND ARGUMENTS...
import { spawn } from 'node:child_process';
import { createServer } from 'node:net';

const [path, command, ...args] = process.argv.slice(2);
const server = spawn(command, args, { stdio: ['pipe', 'pipe', 'inherit'] });
createServer((socket) => {
  socket.on('data', (bytes) => server.stdin.write(bytes));
  server.stdout.on('data', (bytes) => socket.write(bytes));
}).listen(path);
