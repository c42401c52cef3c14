import { findMistakes } from './check.ts';
import { CONFIG_SCHEMA } from './schema.ts';

/** The build replaces this module by the schema's compiled code: compiling it would take a sixth of the start-up. */
export default function isValidConfig(value: unknown): boolean {
  return findMistakes(CONFIG_SCHEMA, value).length === 0;
}
