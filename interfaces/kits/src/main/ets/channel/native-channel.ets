// Frames on the socket that the system service hands out, through the native module `@ohos.ohmcp`.
import { ErrorCode } from '../api/error-code';
import { Failure } from '../session/failures';
import type { Channel, ChannelListener } from './channel';

/** `frames` holds whole lines. `end` is why the connection ended, which also closes it. */
type NativeListener = (frames: string, drained: boolean, end?: string) => void;

interface NativeSocket {
  write(text: string): boolean;
  close(): void;
}

interface NativeModule {
  open?: (listener: NativeListener) => Promise<NativeSocket>;
}

class NativeChannel implements Channel {
  private readonly socket: NativeSocket;

  constructor(socket: NativeSocket) {
    this.socket = socket;
  }

  send(frames: string[]): boolean {
    return this.socket.write(`${frames.join('\n')}\n`);
  }

  close(): void {
    this.socket.close();
  }
}

// Loaded by name at run time: an import would need the module in the SDK, and would stop the app on a stock device.
function load(): NativeModule | undefined {
  try {
    return loadNativeModule('@ohos.ohmcp') as NativeModule;
  } catch {
    return undefined;
  }
}

export async function openNativeChannel(listener: ChannelListener): Promise<Channel> {
  const open = load()?.open;
  if (open === undefined) {
    throw new Failure(ErrorCode.UNSUPPORTED, 'This system has no ohmcp service. Connect with a url and a token.');
  }
  const socket = await open((frames, drained, end) => {
    const lines = frames.split('\n');
    for (let index = 0; index < lines.length - 1; index++) listener.onFrame(lines[index]);
    if (drained) listener.onDrain();
    if (end !== undefined) listener.onEnd(end);
  });
  return new NativeChannel(socket);
}
