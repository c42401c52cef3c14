/** A tool's schema is JSON Schema, or an object from any library that follows https://standardschema.dev. */
import type { JsonObject } from '../../../services/core/protocol/json.ts';

export interface StandardIssue {
  readonly message: string;
  readonly path?: readonly (PropertyKey | { readonly key: PropertyKey })[];
}

export type StandardOutcome = { readonly value?: unknown; readonly issues?: readonly StandardIssue[] };

/** The part of the standard that is used here, spelled out so that the package's types need no other package. */
export interface StandardSchema<Input = unknown, Output = Input> {
  readonly '~standard': {
    readonly vendor: string;
    readonly validate: (value: unknown) => StandardOutcome | Promise<StandardOutcome>;
    readonly jsonSchema?: Record<'input' | 'output', (options: { target: string }) => JsonObject>;
    readonly types?: { readonly input: Input; readonly output: Output };
  };
}

export type JsonSchema = { readonly [keyword: string]: unknown };
export type Schema = StandardSchema | JsonSchema;

/** What goes into a schema's check, and what comes out of it. They differ where a library fills in or converts. */
export type Accepted<S> = S extends StandardSchema<infer Input, unknown> ? Input : Described<S>;
export type Parsed<S> = S extends StandardSchema<unknown, infer Output> ? Output : Described<S>;

interface Primitives {
  string: string;
  number: number;
  integer: number;
  boolean: boolean;
  null: null;
}

/** The type that a literal JSON Schema describes. What it cannot follow, such as `$ref`, is `unknown`. */
type Described<S> = S extends { const: infer Value }
  ? Value
  : S extends { enum: readonly (infer Value)[] }
    ? Value
    : S extends { type: infer Type }
      ? OfType<S, Type extends readonly (infer One)[] ? One : Type>
      : S extends { anyOf: readonly (infer One)[] } | { oneOf: readonly (infer One)[] }
        ? Described<One>
        : unknown;

type OfType<S, Type> = Type extends keyof Primitives
  ? Primitives[Type]
  : Type extends 'array'
    ? (S extends { items: infer Item } ? Described<Item> : unknown)[]
    : S extends { properties: infer Properties }
      ? Members<Properties, S extends { required: readonly (infer Key)[] } ? Key : never>
      : JsonObject;

type Members<Properties, Needed> = {
  -readonly [Key in keyof Properties as Extract<Key, Needed>]: Described<Properties[Key]>;
} & { -readonly [Key in keyof Properties as Exclude<Key, Needed>]?: Described<Properties[Key]> };

export function isStandard(schema: Schema): schema is StandardSchema {
  return '~standard' in schema;
}

/** What clients are shown. Throws if the library cannot say. */
export function toJsonSchema(schema: Schema, side: 'input' | 'output'): JsonObject {
  if (!isStandard(schema)) {
    if (Object.values(schema).some((member) => '~standard' in Object(member))) {
      throw new TypeError(`its ${side}Schema is a plain object of schemas. Wrap it, as in z.object({ … })`);
    }
    return schema;
  }
  const { jsonSchema, vendor } = schema['~standard'];
  if (!jsonSchema) {
    const cure = 'Use zod 4.2 or later, ArkType, or toStandardJsonSchema() for Valibot';
    throw new TypeError(`its ${side}Schema, from ${vendor}, offers no JSON Schema for clients to read. ${cure}`);
  }
  // The dialect is MCP's default, and some clients refuse a schema that names it.
  const { $schema: _, ...converted } = jsonSchema[side]({ target: 'draft-2020-12' });
  return converted;
}
