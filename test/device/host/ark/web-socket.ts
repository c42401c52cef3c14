// Stands for @ohos.net.webSocket, with the habits of the real one: `connect` resolves before the socket opens, an
// Origin without a port is always sent, an error carries the HTTP status as text, and sends may overtake each other.
import { EventEmitter } from 'node:events';
import { setImmediate as nextTurn } from 'node:timers/promises';
import WebSocket from 'ws';

class SystemWebSocket {
  #events = new EventEmitter();
  #socket;
  #sends = 0;

  on(type, callback) {
    this.#events.on(`system ${type}`, callback);
  }

  off(type) {
    this.#events.removeAllListeners(`system ${type}`);
  }

  async connect(url, { header }) {
    if (!process.env.HOST_PERMISSIONS.includes('ohos.permission.INTERNET')) throw { code: 201 };
    const emit = (type, ...values) => this.#events.emit(`system ${type}`, ...values);
    let status = 0;
    this.#socket = new WebSocket(url, { headers: header, origin: `http://${new URL(url).hostname}` })
      .on('open', () => emit('open', undefined, { status: 101 }))
      .on('message', (data, isBinary) => emit('message', undefined, isBinary ? data.buffer : String(data)))
      .on('unexpected-response', (_, response) => {
        status = response.statusCode;
        this.#socket.terminate();
      })
      .on('error', () => emit('error', { code: 200, data: String(status) }))
      .on('close', (code, reason) => emit('close', undefined, { code, reason: String(reason) }));
    return true;
  }

  async send(data) {
    if (this.#sends++ % 2 === 0) await nextTurn();
    if (this.#socket.readyState !== WebSocket.OPEN) throw { code: 2302999 };
    this.#socket.send(data);
    return true;
  }

  async close() {
    if (this.#socket?.readyState !== WebSocket.OPEN) throw { code: 2302999 };
    this.#socket.close();
    return true;
  }
}

export default { createWebSocket: () => new SystemWebSocket() };
