/** Edits TOML by lines, which keeps its comments: a whole table, or a flag under a table's header. */
import { parse, stringify, TomlError } from 'smol-toml';
import type { JsonObject } from '../../core/protocol/json.ts';
import { isObject, sameItems } from '../../core/support/collections.ts';
import { type Edit, lineEndOf, withValue } from './edit.ts';

const FLAG = /^(\s*["']?([\w-]+)["']?\s*=\s*)(?:true|false)/;

interface Line {
  text: string;
  /** The path of the table that it stands in. */
  table: string[];
}

export function parseToml(text: string): JsonObject {
  try {
    return parse(text);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    // Only the first line: the rest quotes the file, which may hold a secret.
    throw new Error(`line ${error.line}, column ${error.column}: ${error.message.split('\n')[0]}`);
  }
}

export function editToml(text: string, { path, value }: Edit): string {
  const eol = lineEndOf(text);
  const isInside = ({ table }: Line): boolean => sameItems(table.slice(0, path.length), path);
  const lines = linesOf(text).filter((line) => !isInside(line) || /^\s*#/.test(line.text));
  if (isObject(value)) {
    const table = stringify(withValue({}, path, value)).trim();
    const rest = lines.map((line) => line.text).join(eol);
    return `${rest.trim() && rest.trimEnd() + eol + eol}${table.replaceAll('\n', eol)}${eol}`;
  }

  const isBeside = ({ table }: Line): boolean => sameItems(table, path.slice(0, -1));
  const existing = lines.find((line) => isBeside(line) && FLAG.exec(line.text)?.[2] === path.at(-1));
  const header = lines.find(isBeside);
  const edited = lines.flatMap((line) => {
    if (line === existing) return value === undefined ? [] : line.text.replace(FLAG, `$1${value}`);
    return line === header && !existing && value !== undefined ? [line.text, `${path.at(-1)} = ${value}`] : line.text;
  });
  return edited.join(eol);
}

function linesOf(text: string): Line[] {
  let table: string[] = [];
  return text.split(/\r?\n/).map((line) => {
    table = headerOf(line) ?? table;
    return { text: line, table };
  });
}

function headerOf(line: string): string[] | undefined {
  const pathOf = (node: unknown): string[] =>
    isObject(node) ? Object.entries(node).flatMap(([key, inner]) => [key, ...pathOf(inner)]) : [];
  try {
    return /^\s*\[/.test(line) ? pathOf(parse(line)) : undefined;
  } catch {
    // A line of an array or a string.
    return undefined;
  }
}
