import type { Requester } from '../caller.ts';
import type { Host } from '../host.ts';
import { LIMITS } from '../limits.ts';
import { CODES, RpcError } from '../protocol/errors.ts';
import { isInputRequired } from '../protocol/input.ts';
import { EMPTY, Json } from '../protocol/json.ts';
import type { ServerCapabilities } from '../protocol/types.ts';
import type { ProviderContext, ProviderRequest } from '../providers/provider.ts';
import { isObject } from '../support/collections.ts';
import { ChangeStream } from './change-stream.ts';
import type { Connection } from './connection.ts';
import { modernEnvelope } from './handshake.ts';

/** Speaks to a stateless server, and makes up for the methods that its era dropped. */
export class ModernDialect {
  readonly changes: ChangeStream;

  constructor(
    host: Host,
    private readonly connection: Connection,
    capabilities: ServerCapabilities,
    context: ProviderContext,
  ) {
    this.changes = new ChangeStream(host, connection, capabilities, context);
  }

  request(request: ProviderRequest<Requester>): Promise<Json> {
    const { method, params, caller } = request;
    if (method === 'ping') return this.send({ method: 'server/discover', params: EMPTY }).then(() => EMPTY);
    if (method === 'resources/subscribe' || method === 'resources/unsubscribe') {
      return this.changes.watch(String(params.value.uri), method === 'resources/subscribe').then(() => EMPTY);
    }
    return !caller || caller.retriesForInput ? this.send(request) : this.converse(request, caller);
  }

  private send(request: ProviderRequest<Requester>): Promise<Json> {
    const { caller } = request;
    // Tasks and other extensions are not routed, so they are not offered.
    const { sampling, elicitation, roots } = caller?.capabilities ?? {};
    return this.connection.request(request, modernEnvelope({ sampling, elicitation, roots }, caller?.logLevel));
  }

  /** Plays the part of a modern client for a caller that expects to be asked. */
  private async converse(request: ProviderRequest<Requester>, caller: Requester): Promise<Json> {
    let result = await this.send(request);
    for (let round = 1; isInputRequired(result); round++) {
      if (round > LIMITS.inputRounds) {
        throw new RpcError(CODES.internal, `The server still wants input after ${LIMITS.inputRounds} rounds`);
      }
      const inputResponses = await askAll(result.get('inputRequests'), caller);
      const params = request.params.with({ inputResponses, requestState: result.get('requestState') });
      result = await this.send({ ...request, params });
    }
    return result;
  }
}

async function askAll(questions: Json | undefined, caller: Requester): Promise<Json | undefined> {
  if (!questions || !isObject(questions.value)) return undefined;
  const answers = Object.keys(questions.value).map(async (key) => {
    const question = questions.get(key);
    const method = String(question?.get('method')?.value);
    const params = question?.get('params');
    return [key, await caller.ask(method, params && isObject(params.value) ? params : EMPTY, key)];
  });
  return Json.object(Object.fromEntries(await Promise.all(answers)));
}
