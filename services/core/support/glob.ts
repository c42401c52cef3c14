export type Matcher = (text: string) => boolean;

/**
 * `*` stands for any run of characters, slashes and dots included; nothing else is special.
 * Callers choose the text, so this searches piece by piece where a regular expression would backtrack.
 */
export function glob(pattern: string): Matcher {
  const [first = '', ...middle] = pattern.split('*');
  const last = middle.pop();
  if (last === undefined) return (text) => text === pattern;
  return (text) => {
    if (!text.startsWith(first)) return false;
    let position = first.length;
    for (const piece of middle) {
      const found = text.indexOf(piece, position);
      if (found < 0) return false;
      position = found + piece.length;
    }
    return text.length - last.length >= position && text.endsWith(last);
  };
}
