/** The one path from any caller to any provider. Nothing goes round it: not a workflow step, not a cache hit. */
import type { Broker } from '../broker.ts';
import type { Json } from '../protocol/json.ts';
import { approve } from './approve.ts';
import { audit } from './audit.ts';
import { authorise } from './authorise.ts';
import { cache } from './cache.ts';
import type { Attempt, Handler, Stage } from './call.ts';
import { limit } from './limit.ts';
import { validate } from './validate.ts';

export function createPipeline(broker: Broker): (attempt: Attempt) => Promise<Json> {
  const { host } = broker;
  const stages: Stage[] = [limit(broker), validate(host), approve(broker.approvals), cache(host, broker.cache)];
  const authorised = stages.reduceRight<Handler>(
    (next, stage) => stage(next),
    (call) => broker.forward(call),
  );
  return audit(host, broker.calls, authorise(authorised));
}
