import type { IncomingMessage } from 'node:http';
import { createParser, type EventSourceMessage } from 'eventsource-parser';
import { LIMITS } from '../../core/limits.ts';

/** Where a stream has got to, for the request that resumes it. */
export interface StreamPosition {
  lastEventId?: string;
  retryMs?: number;
}

export function isEventStream(response: IncomingMessage): boolean {
  return response.statusCode === 200 && (response.headers['content-type']?.startsWith('text/event-stream') ?? false);
}

/** Resolves when the stream ends, however it does. */
export function readEvents(
  response: IncomingMessage,
  position: StreamPosition,
  onEvent: (event: EventSourceMessage) => void,
): Promise<void> {
  let unfinished = 0;
  const parser = createParser({
    onRetry(ms) {
      position.retryMs = ms;
    },
    onComment() {
      unfinished = 0;
    },
    onEvent(event) {
      unfinished = 0;
      position.lastEventId = event.id ?? position.lastEventId;
      if (event.data) onEvent(event);
    },
  });
  response.setEncoding('utf8').on('data', (text: string) => {
    unfinished += text.length;
    if (unfinished > LIMITS.resultBytes) response.destroy();
    else parser.feed(text);
  });
  return new Promise((resolve) => response.on('close', resolve));
}
