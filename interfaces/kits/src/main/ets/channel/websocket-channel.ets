// Frames as WebSocket text messages to a daemon's /ws, for a device whose system has no ohmcp service.
import type { BusinessError } from '@ohos.base';
import webSocket from '@ohos.net.webSocket';
import { ErrorCode } from '../api/error-code';
import { check, Failure } from '../session/failures';
import type { Channel, ChannelListener, OpenChannel } from './channel';

class WebSocketChannel implements Channel {
  private readonly socket: webSocket.WebSocket = webSocket.createWebSocket();
  private readonly listener: ChannelListener;

  constructor(listener: ChannelListener) {
    this.listener = listener;
  }

  open(url: string, token: string): Promise<Channel> {
    return new Promise<Channel>((resolve, reject) => {
      let opened = false;
      const end = (error?: BusinessError): void => {
        this.close();
        if (opened) this.listener.onEnd('The connection to the daemon ended.');
        else reject(whyNotOpen(url, error));
      };
      this.socket.on('open', () => {
        opened = true;
        resolve(this);
      });
      this.socket.on('message', (_, data) => this.listener.onFrame(data as string));
      this.socket.on('close', () => end());
      this.socket.on('error', end);
      const header: Record<string, string> = { 'Authorization': `Bearer ${token}` };
      this.socket.connect(url, { header: header }).catch(end);
    });
  }

  send(frames: string[]): boolean {
    this.sendInOrder(frames);
    return false;
  }

  close(): void {
    this.socket.off('message');
    this.socket.off('close');
    this.socket.off('error');
    // It rejects if the socket has closed already.
    this.socket.close().catch(() => {});
  }

  // The system sends from a pool of threads, so two messages that are under way together could change places.
  private async sendInOrder(frames: string[]): Promise<void> {
    try {
      for (const frame of frames) await this.socket.send(frame);
    } catch {
      return this.listener.onEnd('The daemon cannot be written to.');
    }
    this.listener.onDrain();
  }
}

/** The system puts the HTTP status of a refused upgrade in `data`. */
function whyNotOpen(url: string, error?: BusinessError): Error {
  const status = `${error?.data}`;
  if (error?.code === ErrorCode.PERMISSION_DENIED) {
    return new Failure(error.code, 'Permission denied. The app needs ohos.permission.INTERNET.');
  }
  if (status === '401' || status === '403') {
    return new Failure(ErrorCode.PERMISSION_DENIED, `The daemon at ${url} refused the token: HTTP ${status}.`);
  }
  if (status === '404') return new Failure(ErrorCode.BAD_PARAMETER, `Nothing is at ${url}. A daemon's path is /ws.`);
  return new Failure(ErrorCode.SERVICE_UNAVAILABLE, `No daemon answers at ${url}.`);
}

export function webSocketOpener(url?: string, token?: string): OpenChannel {
  // Both are often pasted, with a space or a newline at an end.
  const address = typeof url === 'string' ? url.trim() : '';
  const secret = typeof token === 'string' ? token.trim() : '';
  check(new RegExp('^wss?://\\S+$').test(address), 'url must be like ws://127.0.0.1:18080/ws.');
  check(new RegExp('^[ -~]+$').test(secret), 'token must be one line of ASCII text.');
  return (listener): Promise<Channel> => new WebSocketChannel(listener).open(address, secret);
}
