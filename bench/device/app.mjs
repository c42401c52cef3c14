// The app that the benchmark drives. For each line `IN_FLIGHT MILLISECONDS` on its input, it prints one of figures.
//   app kit   calls through the Kit        app SOCKET   calls through a bare forwarder, with the least client possible
import { connect } from 'node:net';
import { createInterface } from 'node:readline';
import ohmcp from '@ohos/ohmcp';
import { measure } from '../../entry/src/ohosTest/ets/test/measure.ets';
import { onLines } from '../programs/streams.mjs';

async function throughKit() {
  const session = await ohmcp.connect();
  return (args) => session.callTool('bench__echo', args);
}

function throughForwarder(path) {
  const socket = connect(path);
  const waiting = new Map();
  let id = 0;
  onLines(socket, (line) => {
    const reply = JSON.parse(line);
    waiting.get(reply.id)(reply.result);
    waiting.delete(reply.id);
  });
  return (args) =>
    new Promise((resolve) => {
      waiting.set(++id, resolve);
      socket.write(
        `{"jsonrpc":"2.0","id":${id},"method":"tools/call","params":{"name":"echo","arguments":${JSON.stringify(args)}}}\n`,
      );
    });
}

const route = process.argv[2];
const call = route === 'kit' ? throughKit() : throughForwarder(route);
createInterface({ input: process.stdin }).on('line', async (line) => {
  const [inFlight, ms] = line.split(' ').map(Number);
  console.log(JSON.stringify(await measure(await call, inFlight, ms)));
});
