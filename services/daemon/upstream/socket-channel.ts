import type { Socket } from 'node:net';
import type { Channel, ChannelListener, Outgoing } from '../../core/client/channel.ts';
import { LIMITS } from '../../core/limits.ts';
import { NO_ID, readServerFrame } from '../../core/protocol/message.ts';
import { TransportError } from '../../core/providers/provider.ts';
import { LineWriter, lineReader } from '../io/lines.ts';

/** A daemon at the other end of a local socket. */
export class SocketChannel implements Channel {
  private readonly writer: LineWriter;

  constructor(
    private readonly socket: Socket,
    listener: ChannelListener,
  ) {
    let why = 'the daemon closed the connection';
    this.writer = new LineWriter(socket);
    const read = lineReader(2 * LIMITS.resultBytes, {
      line(text) {
        const frame = readServerFrame(text);
        if (frame.kind === 'error' && frame.id === NO_ID) why = frame.error.message;
        listener.received(frame);
      },
      overflow: () => socket.destroy(),
    });
    socket.on('data', read).on('close', () => listener.closed(new TransportError('lost', why)));
  }

  send({ text }: Outgoing): void {
    this.writer.write(text);
  }

  async close(): Promise<void> {
    this.writer.flush();
    this.socket.end(() => this.socket.destroy());
  }
}
