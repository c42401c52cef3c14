/** Edits JSON with comments in place. jsonc-parser's own `modify` drops the comments beside a member that it removes. */
import { createScanner, findNodeAtLocation, type Node, parseTree } from 'jsonc-parser';
import { type Edit, lineEndOf, withValue } from './edit.ts';

export function editJson(text: string, { path, value, from }: Edit): string {
  const root = treeOf(text);
  const eol = lineEndOf(text);
  if (!root) return editJson(`${text.trim() && text.trimEnd() + eol}{}${eol}`, { path, value, from });

  let depth = path.length;
  while (!findNodeAtLocation(root, path.slice(0, depth))) depth--;
  const node = findNodeAtLocation(root, path.slice(0, depth)) as Node;
  const [key, ...rest] = path.slice(depth);
  if (value === undefined) return key === undefined ? remove(text, node.parent as Node) : text;

  const step = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const copied = from !== undefined && rest.length === 0 ? textAt(from, path) : undefined;
  const write = (shown: unknown, margin: string | undefined): string =>
    margin === undefined ? JSON.stringify(shown) : JSON.stringify(shown, null, step).replaceAll('\n', eol + margin);
  if (key === undefined) return splice(text, node.offset, endOf(node), copied ?? write(value, marginAt(text, node)));
  if (node.type !== 'object') {
    return splice(text, node.offset, endOf(node), write(withValue({}, [key, ...rest], value), marginAt(text, node)));
  }
  const member = (margin?: string): string =>
    `${JSON.stringify(key)}: ${copied ?? write(withValue({}, rest, value), margin)}`;
  return append(text, node, member, step);
}

function append(text: string, object: Node, member: (margin?: string) => string, step: string): string {
  const eol = lineEndOf(text);
  const last = object.children?.at(-1);
  const isOneLine = !/[\r\n]/.test(text.slice(object.offset, endOf(object)));
  if (last && isOneLine) return splice(text, endOf(last), endOf(last), `, ${member()}`);

  const outer = marginAt(text, object);
  const margin = last && marginAt(text, last) !== outer ? marginAt(text, last) : outer + step;
  const hasTrailingComma = last !== undefined && commaAfter(text, last) !== undefined;
  // After any comment that ends the object, so that it stays with what it was written about.
  const at = text.slice(0, endOf(object) - 1).trimEnd().length;
  const line = `${eol}${margin}${member(margin)}${hasTrailingComma ? ',' : ''}${eol}${outer}`;
  const added = splice(text, at, endOf(object) - 1, line);
  return last && !hasTrailingComma ? splice(added, endOf(last), endOf(last), ',') : added;
}

function remove(text: string, property: Node): string {
  const siblings = property.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(property) - 1];
  const ownComma = commaAfter(text, property);
  const without = ownComma === undefined ? text : splice(text, ownComma, ownComma + 1, '');
  const [before, after] = [without.slice(0, property.offset), without.slice(endOf(property))];
  const endsLine = /^[ \t]*[\r\n]/.test(after);
  const removed = endsLine ? before.trimEnd() + after.replace(/^[ \t]+/, '') : before + after.replace(/^[ \t]+/, '');
  const comma = ownComma === undefined && previous ? commaAfter(text, previous) : undefined;
  return comma === undefined ? removed : splice(removed, comma, comma + 1, '');
}

function commaAfter(text: string, node: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(node));
  scanner.scan();
  return text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined;
}

/** The indentation of the line on which a node begins. */
function marginAt(text: string, { offset }: Node): string {
  const start = Math.max(text.lastIndexOf('\n', offset), text.lastIndexOf('\r', offset)) + 1;
  return /^[ \t]*/.exec(text.slice(start, offset))?.[0] ?? '';
}

function textAt(text: string, path: string[]): string | undefined {
  const root = treeOf(text);
  const node = root && findNodeAtLocation(root, path);
  return node && text.slice(node.offset, endOf(node));
}

function treeOf(text: string): Node | undefined {
  return parseTree(text, [], { allowTrailingComma: true, allowEmptyContent: true });
}

function endOf({ offset, length }: Node): number {
  return offset + length;
}

function splice(text: string, start: number, end: number, inserted: string): string {
  return text.slice(0, start) + inserted + text.slice(end);
}
