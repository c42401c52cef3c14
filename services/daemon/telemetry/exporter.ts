/** OTLP over HTTP as JSON, by the same way out as any request of the daemon's: no `fetch`, and through its proxy. */
import { type ExportResult, ExportResultCode } from '@opentelemetry/core';
import { JsonTraceSerializer } from '@opentelemetry/otlp-transformer';
import type { ReadableSpan, SpanExporter } from '@opentelemetry/sdk-trace';
import type { Host } from '../../core/host.ts';
import { messageOf } from '../../core/protocol/errors.ts';
import { abandon, type HttpCall, HttpEndpoint } from '../upstream/http-endpoint.ts';

/** Also how long a collector that hangs can delay the daemon's end. */
const TIMEOUT_MS = 3000;
const COMPLAIN_EVERY_MS = 60_000;

/** A batch that the collector does not take is dropped. */
export class Exporter implements SpanExporter {
  private readonly collector: HttpEndpoint;
  private quietUntil = 0;

  constructor(
    private readonly host: Host,
    endpoint: string,
    headers: Record<string, string> | undefined,
  ) {
    const url = URL.parse(endpoint);
    if (!url || !/^https?:$/.test(url.protocol)) throw new Error('telemetry.traces.endpoint must be an http(s) URL');
    if (url.pathname === '/') url.pathname = '/v1/traces';
    this.collector = new HttpEndpoint(url, { ...headers, 'content-type': 'application/json' });
  }

  export(spans: ReadableSpan[], done: (result: ExportResult) => void): void {
    this.send(spans).then(
      () => done({ code: ExportResultCode.SUCCESS }),
      (error) => {
        this.complain(messageOf(error));
        done({ code: ExportResultCode.FAILED, error });
      },
    );
  }

  async shutdown(): Promise<void> {}

  private async send(spans: ReadableSpan[]): Promise<void> {
    const body = new TextDecoder().decode(JsonTraceSerializer.serializeRequest(spans));
    const call: HttpCall = { method: 'POST', headers: {}, body };
    const cancelTimeout = this.host.after(TIMEOUT_MS, () => abandon(call));
    const { statusCode = 0 } = (await this.collector.send(call).finally(cancelTimeout)).resume();
    if (statusCode >= 300) throw new Error(`the collector answered HTTP ${statusCode}`);
  }

  private complain(cause: string): void {
    const now = this.host.monotonic();
    if (now < this.quietUntil) return;
    this.quietUntil = now + COMPLAIN_EVERY_MS;
    this.host.log.warn('Traces could not be exported', { cause });
  }
}
