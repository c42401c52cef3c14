/**
 * What the driver does not tell of a statement: it ignores all after the first one, and binds NULL to a parameter that
 * has no value. Neither is a guard. What a statement may do is decided inside the engine.
 */

/** Comments, strings and quoted names, in which nothing has meaning. One that is not closed runs to the end. */
const OPAQUE = /--[^\n]*|\/\*[\s\S]*?(?:\*\/|$)|'[^']*'?|"[^"]*"?|`[^`]*`?|\[[^\]]*\]?/g;
const TRIGGER = /^(?:explain\s+(?:query\s+plan\s+)?)?create\s+(?:temp(?:orary)?\s+)?trigger\b/i;
const PARAMETER = /\?\d*|(?:[:@]|(?<![\w$\P{ASCII}])\$)[\w$\P{ASCII}]+/gu;

export interface Outline {
  /** How many values its `?` and `?N` take. */
  positions: number;
  /** Its named parameters, each with its sign. */
  names: string[];
}

/** Throws unless `sql` is exactly one statement. */
export function outlineOf(sql: string): Outline {
  if (sql.includes('\0')) throw new Error('The SQL holds a NUL character.');
  const bare = sql.replace(OPAQUE, (found) => (/^[-/]/.test(found) ? ' ' : '""'));
  const parts = bare.split(';').map((part) => part.trim());
  const statements = parts.filter(Boolean);
  if (statements.length === 0) throw new Error('The SQL holds no statement.');
  const end = TRIGGER.test(statements[0] as string) ? statements.findIndex((part) => /^end$/i.test(part)) : 0;
  if (end >= 0 && end < statements.length - 1) throw new Error('Send one statement at a time. Nothing was run.');

  let positions = 0;
  const names = new Set<string>();
  for (const [parameter] of bare.matchAll(PARAMETER)) {
    if (parameter === '?') positions++;
    else if (parameter.startsWith('?')) positions = Math.max(positions, Number(parameter.slice(1)));
    else names.add(parameter);
  }
  if (positions > 0 && names.size > 0) throw new Error('Use either ? or named parameters, not both.');
  return { positions, names: [...names] };
}
