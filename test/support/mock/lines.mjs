/** Calls `onLine` for each line. Unlike node:readline it breaks at \n alone, as MCP does, and not at U+2028. */
export function onLines(stream, onLine) {
  let rest = '';
  stream.setEncoding('utf8').on('data', (text) => {
    const lines = text.split('\n');
    lines[0] = rest + lines[0];
    rest = lines.pop();
    for (const line of lines) if (line) onLine(line);
  });
}

/** A function that writes to `stream` in order, at once or a byte at a time. */
export function writerTo(stream, trickle) {
  if (!trickle) return (text) => void stream.write(text);
  let queue = Promise.resolve();
  return (text) => {
    for (const byte of Buffer.from(text)) {
      const pause = byte > 127 ? setTimeout : setImmediate;
      queue = queue.then(() => new Promise((resolve) => stream.write(Buffer.of(byte), () => pause(resolve))));
    }
    return queue;
  };
}
