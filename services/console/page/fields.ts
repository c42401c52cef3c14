/** A tool's schema as the fields of a form, and what was typed into them as JSON text. The daemon does the checking. */
import { asText, parseExactly } from './exact-json.ts';
import { t } from './words.ts';

type Schema = Record<string, unknown>;

export interface Field {
  name: string;
  /** Whatever has no control of its own is typed as JSON. */
  kind: 'string' | 'number' | 'choice' | 'json';
  type: string;
  isRequired: boolean;
  description: string;
  placeholder: string;
  choices: unknown[];
}

const DEEPEST_REFERENCE = 8;
const NUMBER = /^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:e[+-]?\d+)?$/i;
const EXAMPLES: Record<string, string> = { array: '["…"]', object: '{"…": "…"}' };

export function fieldsOf(root: Schema): Field[] {
  const { properties, required } = plainForm(root, root);
  return Object.entries(objectOf(properties)).map(([name, property]) => {
    const schema = plainForm(objectOf(property), root);
    const types = [schema.type].flat().filter((type) => typeof type === 'string' && type !== 'null');
    const type = types.join(' | ');
    const choices = Array.isArray(schema.enum) ? schema.enum : type === 'boolean' ? [true, false] : [];
    const kind = type === 'string' ? 'string' : type === 'number' || type === 'integer' ? 'number' : 'json';
    return {
      name,
      kind: choices.length > 0 ? 'choice' : kind,
      type: type || (choices.length > 0 ? 'enum' : 'JSON'),
      isRequired: Array.isArray(required) && required.includes(name),
      description: asText(schema.description ?? ''),
      placeholder: schema.default == null ? (EXAMPLES[type] ?? '') : asText(schema.default),
      choices,
    };
  });
}

/** A field that is left empty is left out. A choice is typed as its JSON. Throws an error that names the field. */
export function argumentsOf(fields: Field[], typed: string[]): string {
  const members = fields.flatMap((field, index) => {
    const text = field.kind === 'string' ? typed[index] : typed[index]?.trim();
    return text ? `${JSON.stringify(field.name)}:${jsonOf(field, text)}` : [];
  });
  return `{${members.join(',')}}`;
}

/** Gives back the text, which keeps its digits. */
export function checkedJson(name: string, text: string): string {
  try {
    parseExactly(text);
    return text;
  } catch (error) {
    throw new Error(t('notJson', name, (error as Error).message));
  }
}

function jsonOf({ kind, name }: Field, text: string): string {
  if (kind === 'string') return JSON.stringify(text);
  if (kind !== 'number') return checkedJson(name, text);
  // A Chinese keyboard types full-width digits.
  const digits = text.normalize('NFKC');
  if (!NUMBER.test(digits)) throw new Error(t('notNumber', name));
  return digits;
}

/** Sees through a local `$ref`, and through the "this or null" that Python's servers make of an optional argument. */
function plainForm(schema: Schema, root: Schema, depth = 0): Schema {
  const { $ref, anyOf, oneOf, allOf, ...own } = schema;
  const options = [anyOf ?? oneOf ?? allOf ?? []]
    .flat()
    .map(objectOf)
    .filter(({ type }) => type !== 'null');
  const path = typeof $ref === 'string' && $ref.startsWith('#/') ? $ref.split('/').slice(1) : undefined;
  const inner = path?.reduce((parent, key) => objectOf(parent[key]), root) ?? (options.length === 1 && options[0]);
  return inner && depth < DEEPEST_REFERENCE ? { ...plainForm(inner, root, depth + 1), ...own } : own;
}

function objectOf(value: unknown): Schema {
  return typeof value === 'object' && value !== null ? (value as Schema) : {};
}
