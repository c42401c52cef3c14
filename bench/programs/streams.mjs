export { onLines } from '../../test/support/mock/lines.mjs';

export function onBody(stream, done) {
  const chunks = [];
  stream.on('data', (chunk) => chunks.push(chunk)).on('end', () => done(Buffer.concat(chunks)));
}

/** Joins the writes of one turn of the event loop into one. */
export function batchedWriter(stream) {
  let batch = '';
  const flush = () => {
    stream.write(batch);
    batch = '';
  };
  return (text) => {
    if (!batch) setImmediate(flush);
    batch += text;
  };
}
