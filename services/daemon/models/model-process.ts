/** A model server as a provider that offers nothing: the supervisor starts it, times it and stops it like any other. */
import { setTimeout as sleep } from 'node:timers/promises';
import { methodNotFound } from '../../core/protocol/errors.ts';
import type { Json } from '../../core/protocol/json.ts';
import {
  type Provider,
  type ProviderContext,
  type ProviderInfo,
  type ProviderRequest,
  TransportError,
} from '../../core/providers/provider.ts';
import { ignore } from '../../core/support/waiting.ts';
import { lineReader } from '../io/lines.ts';
import type { Secrets } from '../secrets.ts';
import { abandon, type HttpCall, HttpEndpoint } from '../upstream/http-endpoint.ts';
import { ProcessTree, type Program } from '../upstream/process-tree.ts';

const POLL_MS = 100;
const PROBE_MS = 2000;
const LINE_BYTES = 16 * 1024;

/** llama.cpp listens while it loads, and answers 503 until it has. A 401 is for the real request to report. */
export async function isServing(baseUrl: string): Promise<boolean> {
  const call: HttpCall = { method: 'GET', headers: {} };
  const timer = setTimeout(() => abandon(call), PROBE_MS);
  const response = await new HttpEndpoint(new URL(baseUrl.replace(/\/*$/, '/models'))).send(call).catch(ignore);
  clearTimeout(timer);
  response?.resume();
  return (response?.statusCode ?? 500) < 500;
}

export class ModelProcess implements Provider {
  private readonly tree: ProcessTree;
  private failure: TransportError | undefined = undefined;

  constructor(
    program: Program,
    private readonly baseUrl: string,
    context: ProviderContext,
    secrets: Secrets,
  ) {
    this.tree = new ProcessTree(program);
    const { child } = this.tree;
    const line = (text: string): void => context.diagnostic(secrets.redact(text));
    for (const output of [child.stdout, child.stderr])
      output?.on('data', lineReader(LINE_BYTES, { line, overflow: ignore }));
    const fail = (why: string): void => {
      this.failure ??= new TransportError('lost', why);
      context.ended(this.failure);
    };
    child.on('error', (error) => fail(`"${program.command}" could not be run (${error.message})`));
    child.on('close', (status, signal) => fail(`"${program.command}" exited with ${signal ?? `status ${status}`}`));
  }

  async start(): Promise<ProviderInfo> {
    while (!(await isServing(this.baseUrl))) {
      if (this.failure) throw this.failure;
      await sleep(POLL_MS, undefined, { ref: false });
    }
    return { capabilities: {} };
  }

  request({ method }: ProviderRequest): Promise<Json> {
    return Promise.reject(methodNotFound(method));
  }

  stop(): Promise<void> {
    return this.tree.end();
  }
}
