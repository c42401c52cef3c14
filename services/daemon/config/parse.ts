/** From the bytes of a file that a person wrote to a value. Whatever could be read two ways is refused. */
import { readFileSync, statSync } from 'node:fs';
import { type Node, type ParseError, parseTree, printParseErrorCode } from 'jsonc-parser';
import type { JsonObject } from '../../core/protocol/json.ts';
import { isObject } from '../../core/support/collections.ts';
import { codeOf } from '../io/files.ts';

/** Far above any configuration, even a client's that keeps its history in the same file. */
const FILE_MIB = 64;

/** In a program's arguments, environment and headers a number means what was typed: `1.10` is a version. */
function isTextual([section, , field = '']: string[]): boolean {
  return section !== 'agents' && ['args', 'env', 'headers'].includes(field);
}

export function isYaml(file: string): boolean {
  return /\.ya?ml$/i.test(file);
}

export function readText(file: string): string {
  try {
    if (statSync(file).size > FILE_MIB * 2 ** 20) throw new Error(`it is larger than ${FILE_MIB} MiB`);
    return new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(file));
  } catch (error) {
    if (codeOf(error) === 'ERR_ENCODING_INVALID_ENCODED_DATA')
      throw new Error('it is not UTF-8 text. Save it as UTF-8');
    throw codeOf(error) === 'ENOENT' ? new Error('there is no such file') : error;
  }
}

/** JSON with comments and trailing commas. Numbers and booleans stay text under the keys that `keepsText` accepts. */
export function parseJson(text: string, keepsText: (keys: string[]) => boolean = isTextual): unknown {
  const at = (offset: number): string => {
    const lines = text.slice(0, offset).split(/\r\n|\r|\n/);
    return `line ${lines.length}, column ${(lines.at(-1)?.length ?? 0) + 1}`;
  };
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [error] = errors;
  if (error) {
    const found = JSON.stringify(text.slice(error.offset, error.offset + Math.min(error.length, 1)));
    const what = printParseErrorCode(error.error)
      .replace(/\B[A-Z]/g, ' $&')
      .toLowerCase();
    const advice = what === 'invalid escape character' ? '. Write each backslash as \\\\' : `, at ${found}`;
    throw new Error(`${at(error.offset)}: ${what}${advice}`);
  }

  function read(node: Node, keys: string[]): unknown {
    const { type, children = [], value, offset, length } = node;
    if (type === 'array') return children.map((child) => read(child, keys));
    if (type === 'number' || type === 'boolean') return keepsText(keys) ? text.slice(offset, offset + length) : value;
    if (type !== 'object') return value;
    const members = new Map<string, unknown>();
    for (const [name, member] of children.map((property) => property.children as [Node, Node])) {
      if (members.has(name.value)) throw new Error(`${at(name.offset)}: the key "${name.value}" is repeated`);
      members.set(name.value, read(member, [...keys, name.value]));
    }
    return Object.fromEntries(members);
  }
  return tree && read(tree, []);
}

export async function parseYaml(text: string): Promise<unknown> {
  // It is CommonJS, so as a chunk of its own it has only a default export.
  const { isPair, parseDocument, visit } = (await import('yaml')).default;
  // To YAML it is a letter, so it would silently become part of a key or a value.
  const pasted = text.split('\n').findIndex((line) => /^[ -]*(?:[\w.-]+: *)?[\u00a0\u3000]/.test(line));
  if (pasted >= 0) throw new Error(`line ${pasted + 1} has a no-break or full-width space where a plain one belongs`);
  // Left to itself it prints some warnings, and they quote the file.
  const document = parseDocument(text, { merge: true, logLevel: 'error' });
  const [error] = [...document.errors, ...document.warnings];
  // Only the first line: the rest quotes the file, which may hold a secret.
  if (error) throw new Error(error.message.split('\n')[0]?.replace(/:$/, ''));
  visit(document, {
    Scalar(role, node, path) {
      const keys = path.filter(isPair).map((pair) => String(pair.key));
      if (role !== 'key' && node.value !== null && isTextual(keys)) node.value = node.source;
    },
  });
  return document.toJS() ?? undefined;
}

/** The object in a file's text, in the syntax that the file's name implies. Undefined if it holds nothing. */
export async function parseObject(file: string, text: string): Promise<JsonObject | undefined> {
  const parse = async (): Promise<unknown> => (isYaml(file) ? parseYaml(text) : parseJson(text));
  const parsed = await parse().catch((error) => {
    throw error instanceof RangeError ? new Error('it is nested too deeply') : error;
  });
  if (parsed === undefined || isObject(parsed)) return parsed;
  throw new Error('it must hold an object');
}
