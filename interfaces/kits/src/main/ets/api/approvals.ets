import type { JsonObject } from './requests';

/**
 * A call that is held until a person decides it. A decision holds for exactly these arguments, once.
 *
 * @syscap SystemCapability.AI.Ohmcp
 * @since 20
 */
export interface Approval {
  id: string;
  agent: string;
  tool: string;
  arguments: JsonObject;
  /** When silence refuses it, in ISO 8601. */
  expiresAt: string;
}
