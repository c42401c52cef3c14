import fc from 'fast-check';
import { expect, test } from 'vitest';
import { complete } from '../../services/agent/models/completion.ts';
import { anyText, seeded } from './text.ts';

function replyTo(deltas) {
  const chunks = [...deltas.map((delta) => ({ delta })), { finish_reason: 'tool_calls' }];
  const body = chunks.map((choice) => `data: ${JSON.stringify({ choices: [choice] })}\n\n`).join('');
  const fetch = async () => new Response(body, { headers: { 'content-type': 'text/event-stream' } });
  const request = { messages: [], functions: [], signal: new AbortController().signal, afford() {}, spent() {} };
  return complete({ model: 'm', baseUrl: 'http://model.invalid', fetch }, request);
}

test("a model's calls are put together from any pieces, whether it numbers them or only gives each an id", async () => {
  const calls = fc.array(fc.array(anyText, { maxLength: 3 }), { maxLength: 3 });
  const property = fc.asyncProperty(calls, fc.boolean(), fc.boolean(), async (sent, isNumbered, repeatsId) => {
    const pieces = sent.flatMap((parts, number) => {
      const [index, id] = [isNumbered ? number : 0, `id-${number}`];
      const rest = parts.map((part) => ({ index, id: repeatsId ? id : undefined, function: { arguments: part } }));
      return [{ index, id, function: { name: `f${number}` } }, ...rest];
    });
    const reply = await replyTo(pieces.map((piece) => ({ tool_calls: [piece] })));
    expect(reply.calls).toEqual(sent.map((parts, n) => ({ id: `id-${n}`, name: `f${n}`, arguments: parts.join('') })));
  });
  await fc.assert(property, seeded(60));
});
