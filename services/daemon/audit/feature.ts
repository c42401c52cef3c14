/** One line for each call, each refusal and each changed tool. No token and, unless asked, no argument values. */
import type { Agent } from '../../core/guard/agent.ts';
import { Bucket } from '../../core/guard/bucket.ts';
import type { Attempt } from '../../core/pipeline/call.ts';
import type { Daemon } from '../daemon.ts';
import { AuditWriter } from './writer.ts';

const TARGET_CHARS = 200;
const VALUE_CHARS = 16 * 1024;
/** Past these, callers with no identity are only counted, or anyone could push the record out of a bounded log. */
const STRANGERS_PER_MINUTE = 12;
const STRANGERS_BURST = 200;
const STRANGERS_COUNT_MS = 60_000;

export function addAudit(daemon: Daemon): void {
  const { broker, secrets } = daemon;
  const writer = new AuditWriter(daemon.home.audit, broker.host.log);
  const stamp = { at: 0, text: '' };

  function write(members: string): void {
    const now = Date.now();
    if (now !== stamp.at) Object.assign(stamp, { at: now, text: `"time":"${new Date(now).toISOString()}",` });
    writer.add(stamp.text + members);
  }

  /** A caller chooses a name that is unknown, and a URI's query often holds arguments. */
  const quoted = (target: string): string =>
    JSON.stringify(secrets.redact(target.split('?')[0] ?? '').slice(0, TARGET_CHARS));
  const bounded = (json: string): string => {
    const safe = secrets.redact(json);
    return safe === json && json.length <= VALUE_CHARS ? json : JSON.stringify(safe.slice(0, VALUE_CHARS));
  };
  const subjectOf = ({ tool, grant, method, target }: Attempt): string => {
    if (tool && grant) return `"tool":"${grant.entry.alias}"`;
    return `${method === 'tools/call' ? '' : `"method":"${method}",`}"tool":${quoted(target)}`;
  };

  broker.calls.on(({ attempt, outcome, durationMs }) => {
    const args = daemon.config.security?.auditArguments ? `,"arguments":${bounded(attempt.arguments.text)}` : '';
    const ending = `"outcome":"${outcome}","durationMs":${Math.round(durationMs * 100) / 100}`;
    write(`${whoIs(attempt.caller.agent)},${subjectOf(attempt)},${ending},"cache":"${attempt.cache ?? 'none'}"${args}`);
  });
  const strangers = new Bucket(STRANGERS_PER_MINUTE, STRANGERS_BURST);
  let unlisted = 0;
  function countStrangers(): void {
    if (unlisted > 0) write(`"tool":"*","outcome":"unauthenticated","count":${unlisted}`);
    unlisted = 0;
  }
  broker.turnedAway.on(({ agent, target, reason }) => {
    if (agent === undefined && strangers.take(broker.host.monotonic())) {
      if (++unlisted === 1) broker.host.after(STRANGERS_COUNT_MS, countStrangers);
      return;
    }
    write(
      `${agent === undefined ? '' : `"agent":${JSON.stringify(agent)},`}"tool":${quoted(target)},"outcome":"${reason}"`,
    );
  });
  broker.toolChanged.on(({ server, tool, before, after }) => {
    const difference = `"before":${bounded(before?.text ?? 'null')},"after":${bounded(after.text)}`;
    write(`"tool":${JSON.stringify(`${server}.${tool}`)},"outcome":"changed",${difference}`);
  });
  daemon.cleanups.push(countStrangers, () => writer.close());
}

function whoIs({ name, app }: Agent): string {
  return `"agent":${JSON.stringify(name)}${app ? `,"userId":${app.userId}` : ''}`;
}
