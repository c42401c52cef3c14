// A channel moves frames, each one JSON-RPC message, and knows nothing of what they mean.

export interface Channel {
  /** Takes the frames in any case. False asks for no more until `onDrain`. */
  send(frames: string[]): boolean;
  close(): void;
}

export interface ChannelListener {
  onFrame(frame: string): void;
  onDrain(): void;
  onEnd(reason: string): void;
}

/** Rejects with SERVICE_UNAVAILABLE if a later attempt may succeed, and with another code if none will. */
export type OpenChannel = (listener: ChannelListener) => Promise<Channel>;
