/** JSON for a person who must judge it: the digits and keys that were sent, and no character that cannot be seen. */
import { applyEdits, format } from 'jsonc-parser';
import { paint } from './colour.ts';
import { visibleJson } from './text.ts';

const CONTEXT_LINES = 3;

export function laidOut(json: string): string {
  return visibleJson(applyEdits(json, format(json, undefined, { tabSize: 2, insertSpaces: true, eol: '\n' })));
}

/** The run of lines in which two values differ, with a few around it. A value that is absent has no lines. */
export function difference(before: string | undefined, after: string | undefined): string {
  const [old = [], next = []] = [before, after].map((json) => (json === undefined ? [] : laidOut(json).split('\n')));
  const most = Math.min(old.length, next.length);
  let head = 0;
  while (head < most && old[head] === next[head]) head++;
  let tail = 0;
  while (head + tail < most && old.at(-1 - tail) === next.at(-1 - tail)) tail++;
  const same = (line: string): string => `  ${line}`;
  return [
    ...old.slice(Math.max(0, head - CONTEXT_LINES), head).map(same),
    ...old.slice(head, old.length - tail).map((line) => paint('red', `- ${line}`)),
    ...next.slice(head, next.length - tail).map((line) => paint('green', `+ ${line}`)),
    ...old.slice(old.length - tail, old.length - tail + CONTEXT_LINES).map(same),
  ].join('\n');
}
