// The mock above its transports: it records each frame, runs the script and writes the reply.
import { appendFileSync, existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { createCall, Outcome, Raw } from './call.mjs';
import { legacyMethods, modernMethods, SERVER_INFO } from './methods.mjs';
import { modernRefusal, PREFIX, statusOf } from './modern.mjs';

const CACHEABLE = /\/list$|^resources\/read$|^server\/discover$/;

export class MockServer {
  state = { listeners: new Set() };
  sessions = new Map();

  constructor(script) {
    this.script = script;
    this.modern = script.era === 'modern';
    this.methods = { ...(this.modern ? modernMethods : legacyMethods), ...script.methods };
    this.record('{"method":"mock/started"}');
    script.onStart?.(this);
  }

  record(text, details) {
    const { journal } = this.script;
    // A connection may close after its test has ended and taken the folder with it.
    if (!journal || !existsSync(dirname(journal))) return;
    appendFileSync(journal, `${JSON.stringify({ pid: process.pid, text, ...details })}\n`);
  }

  /** `send` carries what belongs to no call. */
  openSession(send) {
    const id = `${Date.now()}-${Math.random().toString(36).slice(2)}`;
    const session = { id, send, nextId: 0, asked: new Map(), running: new Map(), subscriptions: new Set() };
    this.sessions.set(id, session);
    return session;
  }

  announce = (method, params) => {
    const updated = method === 'notifications/resources/updated';
    for (const { notifications: wanted, notify } of this.state.listeners) {
      const flag = `${method.split('/')[1]}ListChanged`;
      if (updated ? wanted.resourceSubscriptions?.includes(params.uri) : wanted[flag]) notify(method, params);
    }
    for (const session of this.modern ? [] : this.sessions.values()) {
      if (!updated || session.subscriptions.has(params.uri))
        session.send?.(JSON.stringify({ jsonrpc: '2.0', method, params }));
    }
  };

  /** Resolves with a request's reply as {text, status}, and with nothing for other frames and cancelled calls. */
  async handle(text, session, channel, abort = new AbortController()) {
    this.record(text, { headers: channel.headers, session: session.id });
    const message = JSON.parse(text);
    if (!message.method) return session.asked.get(message.id)?.(message);
    if (message.method === 'notifications/cancelled') return session.running.get(message.params.requestId)?.abort();
    if (message.id === undefined) return undefined;

    const refusal = this.modern && modernRefusal(message, channel.headers);
    if (refusal)
      return { text: replyText(message.id, { error: refusal }), status: refusal.code === -32601 ? 404 : 400 };

    session.running.set(message.id, abort);
    const outcome = await this.#run(
      message.method,
      createCall({ server: this, session, message, text, channel, signal: abort.signal }),
    );
    session.running.delete(message.id);
    if (abort.signal.aborted && !this.script.answersLate) return undefined;
    return { text: replyText(message.id, outcome), status: this.modern ? statusOf(outcome.error) : 200 };
  }

  async #run(method, call) {
    try {
      const result = await (this.methods[method] ?? (() => call.fail(-32601, 'Method not found')))(call);
      if (!this.modern || result instanceof Raw) return { result };
      const hints = CACHEABLE.test(method) ? { ttlMs: 0, cacheScope: 'private' } : {};
      const _meta = { [`${PREFIX}serverInfo`]: SERVER_INFO, ...result._meta };
      return { result: { resultType: 'complete', ...hints, ...result, _meta } };
    } catch (thrown) {
      return thrown instanceof Outcome ? thrown.body : { error: { code: -32603, message: `Mock script: ${thrown}` } };
    }
  }
}

function replyText(id, outcome) {
  if (outcome.result instanceof Raw)
    return `{"jsonrpc":"2.0","id":${JSON.stringify(id)},"result":${outcome.result.text}}`;
  return JSON.stringify({ jsonrpc: '2.0', id, ...outcome });
}
