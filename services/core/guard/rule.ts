/**
 * A schema that a call's arguments must satisfy. JSON Schema alone lets through a property that is absent, is of another
 * type than its keywords are about, or is spelled in another case, and it passes over a keyword that it does not know.
 * So a rule is checked twice: as it was written, and rewritten with those ways closed.
 */
import type { Json } from '../protocol/json.ts';
import type { ArgumentRule } from '../settings.ts';
import { getOrCreate, isObject } from '../support/collections.ts';
import { type Check, compileSchema } from '../support/schema.ts';
import { Pattern } from './pattern.ts';

type Schema = Record<string, unknown>;

const words = (text: string): string[] => text.split(' ');

const KEYWORDS_BY_TYPE = {
  string: words('pattern minLength maxLength'),
  number: words('minimum maximum exclusiveMinimum exclusiveMaximum multipleOf'),
  array: words('items prefixItems contains minContains maxContains minItems maxItems uniqueItems unevaluatedItems'),
  object: [
    ...words('properties patternProperties additionalProperties unevaluatedProperties propertyNames required'),
    ...words('minProperties maxProperties dependentRequired dependentSchemas'),
  ],
};
/** The keywords that hold schemas which the value must satisfy: one or a list, and then by name. */
const HOLDERS = words('allOf anyOf oneOf then else items prefixItems contains additionalProperties');
const TABLES = words('properties patternProperties dependentSchemas $defs definitions');
const KNOWN = new Set([
  ...Object.values(KEYWORDS_BY_TYPE).flat(),
  ...HOLDERS,
  ...TABLES,
  ...words('type const enum not if $ref $schema $comment title description default examples'),
]);

export class Rule {
  readonly pattern: Pattern;
  private readonly checks: Check[];

  /** Throws if the schema does not compile, or has a keyword that would check nothing. */
  constructor(rule: ArgumentRule) {
    const schema = { type: 'object', ...rule.arguments };
    this.pattern = new Pattern(rule.tool);
    this.checks = [tightened(schema) as Schema, schema].map((each) => compileSchema(each));
  }

  objection({ value }: Json): string | undefined {
    for (const check of this.checks) {
      const fault = check(value, 'arguments');
      if (fault) return fault.replaceAll('boolean schema is false', 'is not allowed');
    }
    return undefined;
  }
}

function tightened(schema: unknown): unknown {
  if (Array.isArray(schema)) return schema.map(tightened);
  if (!isObject(schema)) return schema;
  const members = Object.entries(schema).map(([keyword, value]) => [
    keyword,
    TABLES.includes(keyword) ? mapValues(value, tightened) : HOLDERS.includes(keyword) ? tightened(value) : value,
  ]);
  const { allOf = [], ...rest } = Object.fromEntries(members);
  return { ...rest, allOf: [...allOf, shapeOf(schema), conditionShapeOf(schema.not), conditionShapeOf(schema.if)] };
}

/** What a schema takes for granted of the value itself: its type, and that it has the properties named, as named. */
function shapeOf(schema: Schema): Schema {
  const unknown = Object.keys(schema).find((keyword) => !KNOWN.has(keyword));
  if (unknown) throw new Error(`"${unknown}" would check nothing. An argument's name goes under "properties"`);
  const properties = Object.entries(isObject(schema.properties) ? schema.properties : {});
  const names = [...properties.map(([name]) => name), ...((schema.required ?? []) as string[])];
  const values = 'const' in schema ? [schema.const] : ((schema.enum ?? []) as unknown[]);
  const implied = Object.entries(KEYWORDS_BY_TYPE).filter(([, keywords]) => keywords.some((each) => each in schema));
  const types = values.length > 0 ? values.map(typeOf) : implied.map(([type]) => type);
  return {
    ...(types.length > 0 && !schema.type && { type: [...new Set(types)] }),
    // Past these, two numbers that a server can tell apart may be equal here.
    ...(values.length > 0 && { minimum: Number.MIN_SAFE_INTEGER, maximum: Number.MAX_SAFE_INTEGER }),
    required: properties.filter(([, property]) => property !== false).map(([name]) => name),
    patternProperties: Object.fromEntries(names.map((name) => [lookalikesOf(name), false])),
  };
}

/** The value may fail a `not` or an `if`, but not by dodging it: it must have the shape that is asked about. */
function conditionShapeOf(schema: unknown): unknown {
  if (!isObject(schema)) return true;
  const branches = [schema.allOf, schema.anyOf, schema.oneOf, schema.not].flat();
  const properties = mapValues(schema.properties, conditionShapeOf);
  const items = conditionShapeOf(schema.items ?? schema.contains);
  const isBareType = Object.keys(schema).length === 1;
  const type = schema.type && !isBareType ? { type: schema.type } : {};
  return { ...type, properties, items, allOf: [shapeOf(schema), ...branches.map(conditionShapeOf)] };
}

function mapValues(table: unknown, change: (value: unknown) => unknown): Schema {
  return Object.fromEntries(Object.entries(table ?? {}).map(([name, value]) => [name, change(value)]));
}

function typeOf(value: unknown): string {
  return Array.isArray(value) ? 'array' : value === null ? 'null' : typeof value;
}

/** Letters outside ASCII that fold into it. */
const FOLDS_INTO: Record<string, string> = { k: '\u212a', s: '\u017f', i: '\u0130\u0131' };

/**
 * The source of a regular expression for the other keys that a server could take for `name`. Some decoders, Go's among
 * them, match keys without regard to case, and those written in C end a key at a NUL.
 */
function lookalikesOf(name: string): string {
  const escaped = (text: string): string =>
    Array.from(text, (letter) => `\\u{${letter.codePointAt(0)?.toString(16)}}`).join('');
  const anyCase = Array.from(name, (letter) => {
    const lower = letter.toLowerCase();
    return `[${escaped(letter + lower + letter.toUpperCase() + (FOLDS_INTO[lower] ?? ''))}]`;
  });
  return `^(?!${escaped(name)}$)${anyCase.join('')}(?:\\0|$)`;
}

const expressions = new Map<string, RegExp>();

/** A key of `object` that a server could take for `name`, which is one of a few that the protocol fixes. */
export function lookalikeOf(name: string, object: object): string | undefined {
  const expression = getOrCreate(expressions, name, () => new RegExp(lookalikesOf(name), 'u'));
  return Object.keys(object).find((key) => expression.test(key));
}
