/** Values between JSON and SQLite, with nothing lost in either direction. */
import type { DatabaseSyncInstance } from '@photostructure/sqlite';
import type { Outline } from './outline.ts';

type SqlValue = null | number | bigint | string | Uint8Array;
export type JsonValue = null | number | string | { base64: string };

/** What a JSON reader would round or drop becomes a string. */
export function toJson(value: SqlValue): JsonValue {
  if (value instanceof Uint8Array) return { base64: Buffer.from(value).toString('base64') };
  if (typeof value === 'bigint') return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  return typeof value === 'number' && !Number.isFinite(value) ? String(value) : value;
}

/** The arguments with which to run a statement. SQLite parses the caller's JSON, since it keeps 64-bit integers. */
export function bindingsOf(database: DatabaseSyncInstance, argumentsText: string, outline: Outline): unknown[] {
  const parsed = JSON.parse(argumentsText).params ?? [];
  const members = database
    .prepare("SELECT key, type, atom FROM json_each(?, '$.params') WHERE key IS NOT NULL")
    .all(argumentsText) as unknown as [key: bigint | string, type: string, atom: SqlValue][];
  const values = new Map(members.map(([key, type, atom]) => [`${key}`, toSql(`${key}`, parsed[`${key}`], type, atom)]));

  const { positions, names } = outline;
  if (names.length === 0) {
    if (values.size === positions && (positions === 0 || Array.isArray(parsed))) return [...values.values()];
    throw new Error(
      `The statement takes a list of ${positions} "params", and was given ${JSON.stringify(parsed).slice(0, 200)}.`,
    );
  }
  const named = names.map((name) => {
    // $1 is a name to SQLite, and a position to those who know other databases.
    const key = Array.isArray(parsed) ? `${Number(name.slice(1)) - 1}` : values.has(name) ? name : name.slice(1);
    if (!values.has(key)) throw new Error(`"params" has no value for ${name}.`);
    return [name, values.get(key)];
  });
  return [Object.fromEntries(named)];
}

function toSql(key: string, value: unknown, type: string, atom: SqlValue): SqlValue {
  const refuse = (why: string): never => {
    throw new Error(`params[${key}] ${why}.`);
  };
  if (type === 'integer' && typeof atom !== 'bigint') refuse('does not fit in 64 bits. Send it as a string');
  if (typeof value === 'string' && value.includes('\0')) refuse('holds a NUL character. Send it as {"base64": …}');
  if (type !== 'object') return atom;
  const { base64 } = value as { base64: string };
  const bytes = Buffer.from(base64, 'base64');
  return bytes.toString('base64') === base64 ? bytes : refuse('is not valid base64');
}
