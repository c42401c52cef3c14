/** One span for each call, named as OpenTelemetry's conventions for MCP ask. It holds no argument, result or message. */
import {
  type Attributes,
  defaultTextMapGetter,
  defaultTextMapSetter,
  ROOT_CONTEXT,
  SpanKind,
  SpanStatusCode,
  trace,
} from '@opentelemetry/api';
import { W3CTraceContextPropagator } from '@opentelemetry/core';
import { defaultResource, resourceFromAttributes } from '@opentelemetry/resources';
import {
  BatchSpanProcessor,
  ParentBasedSampler,
  TraceIdRatioBasedSampler,
  TracerProvider,
} from '@opentelemetry/sdk-trace';
import type { Host } from '../../core/host.ts';
import type { Attempt, Handler } from '../../core/pipeline/call.ts';
import { PRODUCT } from '../../core/product.ts';
import { CODES, RpcError } from '../../core/protocol/errors.ts';
import { type Json, withMeta } from '../../core/protocol/json.ts';
import { metaOf } from '../../core/protocol/revisions.ts';
import { ignore } from '../../core/support/waiting.ts';
import type { Telemetry } from '../config/config.ts';
import { Exporter } from './exporter.ts';

const EXPORT_EVERY_MS = 1000;
const LONGEST_FIELD = 512;

export class Tracer {
  private readonly propagator = new W3CTraceContextPropagator();
  private readonly provider: TracerProvider;

  constructor({ endpoint, headers, sampleRatio = 1 }: NonNullable<Telemetry['traces']>, host: Host) {
    const exporter = new Exporter(host, endpoint, headers);
    const service = {
      'service.name': process.env.OTEL_SERVICE_NAME || PRODUCT.name,
      'service.version': PRODUCT.version,
    };
    this.provider = new TracerProvider({
      resource: defaultResource().merge(resourceFromAttributes(service)),
      sampler: new ParentBasedSampler({ root: new TraceIdRatioBasedSampler(sampleRatio) }),
      spanProcessors: [new BatchSpanProcessor({ exporter, scheduledDelayMillis: EXPORT_EVERY_MS })],
    });
  }

  /** The span is a child of the caller's, and the parent of the server's. */
  async trace(attempt: Attempt, next: Handler<Attempt>): Promise<Json> {
    const parent = this.propagator.extract(ROOT_CONTEXT, carrierOf(attempt), defaultTextMapGetter);
    const { method, grant } = attempt;
    const named = grant && (grant.entry.kind === 'tools' || grant.entry.kind === 'prompts');
    const options = { kind: SpanKind.SERVER, attributes: attributesOf(attempt) };
    const tracer = this.provider.getTracer(PRODUCT.name, PRODUCT.version);
    const span = tracer.startSpan(named ? `${method} ${grant.entry.alias}` : method, options, parent);
    const carrier = {};
    this.propagator.inject(trace.setSpan(parent, span), carrier, defaultTextMapSetter);
    const traced = { ...attempt, params: withMeta(attempt.params, carrier) };
    const fail = (type: string): unknown =>
      span.setAttribute('error.type', type).setStatus({ code: SpanStatusCode.ERROR });
    try {
      const result = await next(traced);
      if (result.value.isError === true) fail('tool_error');
      return result;
    } catch (error) {
      fail(String(error instanceof RpcError ? error.code : CODES.internal));
      throw error;
    } finally {
      span.setAttributes({ 'ohmcp.cache': traced.cache }).end();
    }
  }

  /** Exports what is left. */
  stop(): Promise<void> {
    return this.provider.shutdown().catch(ignore);
  }
}

/** A workflow's step has no `_meta` of its own, and belongs to the trace of the request that started it. */
function carrierOf({ params, caller: { request } }: Attempt): object {
  const meta = metaOf(params)?.traceparent || !request ? metaOf(params) : metaOf(request.params);
  const field = (value: unknown): string | undefined =>
    typeof value === 'string' && value.length <= LONGEST_FIELD ? value : undefined;
  return { traceparent: field(meta?.traceparent), tracestate: field(meta?.tracestate) };
}

function attributesOf({ method, caller, grant, tool }: Attempt): Attributes {
  return {
    'mcp.method.name': method,
    'gen_ai.operation.name': tool && 'execute_tool',
    'gen_ai.tool.name': tool && grant?.entry.alias,
    'ohmcp.agent': caller.agent.name,
    'ohmcp.server': grant?.entry.server.name,
  };
}
