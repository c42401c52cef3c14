import type { Requester } from '../caller.ts';
import { invalidParams } from '../protocol/errors.ts';
import { isRetry } from '../protocol/input.ts';
import { Json } from '../protocol/json.ts';
import { LOG_LEVELS, type ServerCapabilities, severity } from '../protocol/types.ts';
import type { ProviderRequest } from '../providers/provider.ts';
import { ignore } from '../support/waiting.ts';
import type { Connection } from './connection.ts';

/** Speaks to a server that opened with a handshake. */
export class LegacyDialect {
  private logSeverity: number = LOG_LEVELS.length;

  constructor(
    private readonly connection: Connection,
    private readonly capabilities: ServerCapabilities,
  ) {}

  request(request: ProviderRequest<Requester>): Promise<Json> {
    if (isRetry(request.params)) return this.retry(request);
    const level = request.caller?.logLevel;
    if (!level || !this.capabilities.logging || severity(level) >= this.logSeverity) {
      return this.connection.request(request);
    }
    // The server has one level for all: the most verbose that anyone wants. Each client is filtered on its own.
    this.logSeverity = severity(level);
    return this.connection
      .request({ method: 'logging/setLevel', params: Json.of({ level }) })
      .catch(ignore)
      .then(() => this.connection.request(request));
  }

  /** After a URL elicitation the call starts anew. State is another matter: running it again could repeat a write. */
  private async retry(request: ProviderRequest<Requester>): Promise<Json> {
    if (request.params.value.requestState !== undefined) throw invalidParams('"requestState" was not issued here');
    return this.request({ ...request, params: request.params.with({ inputResponses: undefined }) });
  }
}
