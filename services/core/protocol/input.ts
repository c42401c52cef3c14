/** A server's questions to a client: sampling, elicitation and roots. */
import { CODES, methodNotFound, RpcError } from './errors.ts';
import type { Json } from './json.ts';
import type { ClientCapabilities } from './types.ts';

/** Throws unless the client declared what it takes to answer. */
export function assertCanAnswer(declared: ClientCapabilities, method: string, params: Json): void {
  const requiredCapabilities = missing(declared, method, params);
  if (!requiredCapabilities) return;
  const message = `The client has not declared the capability ${JSON.stringify(requiredCapabilities)}`;
  throw new RpcError(CODES.missingCapability, message, { requiredCapabilities });
}

function missing(declared: ClientCapabilities, method: string, params: Json): ClientCapabilities | undefined {
  const { sampling, elicitation, roots } = declared;
  switch (method) {
    case 'roots/list':
      return roots ? undefined : { roots: {} };
    case 'sampling/createMessage':
      if (params.value.tools) return sampling?.tools ? undefined : { sampling: { tools: {} } };
      return sampling ? undefined : { sampling: {} };
    case 'elicitation/create':
      if (params.value.mode === 'url') return elicitation?.url ? undefined : { elicitation: { url: {} } };
      // An empty declaration means forms.
      return elicitation && (elicitation.form || !elicitation.url) ? undefined : { elicitation: { form: {} } };
    default:
      throw methodNotFound(method);
  }
}

export function isInputRequired(result: Json): boolean {
  return result.value.resultType === 'input_required';
}

/** Whether a request continues an earlier one that ended in `input_required`. */
export function isRetry(params: Json): boolean {
  return params.value.inputResponses !== undefined || params.value.requestState !== undefined;
}
