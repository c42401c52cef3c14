import type { Json } from '../protocol/json.ts';
import type { ArgumentRule } from '../settings.ts';
import { isObject } from '../support/collections.ts';
import { type Check, compileSchema } from '../support/schema.ts';
import { Pattern } from './pattern.ts';

/** A schema that a call's arguments must satisfy, in a way that no server can read differently. */
export class Rule {
  readonly pattern: Pattern;
  private readonly check: Check;

  /** Throws if the schema does not compile. */
  constructor(private readonly rule: ArgumentRule) {
    this.pattern = new Pattern(rule.tool);
    this.check = compileSchema({ type: 'object', ...rule.arguments });
  }

  objection(args: Json): string | undefined {
    return findLoophole(this.rule.arguments, args, 'arguments') ?? this.check(args.value, 'arguments');
  }
}

/** JSON Schema lets through a property that is absent, or of another type than its keywords are about. */
function findLoophole(schema: unknown, json: Json<unknown>, path: string): string | undefined {
  if (!isObject(schema)) return undefined;
  const { value } = json;
  const type = schema.type ? undefined : TYPE_BY_KEYWORD.find(([keyword]) => keyword in schema)?.[1];
  if (type && type !== (Array.isArray(value) ? 'array' : value === null ? 'null' : typeof value)) {
    return `${path} must be ${type}`;
  }
  if (
    typeof value === 'number' &&
    Math.abs(value) > Number.MAX_SAFE_INTEGER &&
    ('const' in schema || 'enum' in schema)
  ) {
    return `${path} is too large a number to compare exactly`;
  }
  const parts: [unknown, Json<unknown>, string][] = json.items().map((item, i) => [schema.items, item, `${path}/${i}`]);
  if (isObject(schema.properties) && isObject(value)) {
    for (const [name, property] of Object.entries(schema.properties)) {
      const member = json.get<unknown>(name);
      const twin = lookalikeOf(name, value);
      if (twin) return `${path} has "${twin}", which a server could take for "${name}"`;
      if (member) parts.push([property, member, `${path}/${name}`]);
      else if (property !== false) return `${path} must have the property "${name}"`;
    }
  }
  for (const part of parts) {
    const loophole = findLoophole(...part);
    if (loophole) return loophole;
  }
  return undefined;
}

const TYPE_BY_KEYWORD = Object.entries({
  string: ['pattern', 'minLength', 'maxLength'],
  number: ['minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum', 'multipleOf'],
  array: ['items', 'minItems', 'maxItems'],
  object: ['properties', 'required'],
}).flatMap(([type, keywords]) => keywords.map((keyword) => [keyword, type] as const));

/** Some decoders, Go's among them, match keys without regard to case. */
export function lookalikeOf(name: string, object: object): string | undefined {
  const fold = (key: string): string => key.toUpperCase().toLowerCase();
  for (const key in object) if (key !== name && key.length === name.length && fold(key) === fold(name)) return key;
  return undefined;
}
