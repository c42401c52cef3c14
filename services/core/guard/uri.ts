/** A caller spells a URI as it likes, and each server reads it in its own way. Policy must hold for every reading. */

/** Twice-encoded text is a known trick, and nothing honest is encoded more often than this. */
const DECODINGS = 3;
const ESCAPES = /%[0-7][0-9a-f]|(?:%[89a-f][0-9a-f])+/gi;
const CLIMB = /(?<![^/\\:=?#])\.\.(?![^/\\?#; ])/;
/** No language stacks this many, and normalising them takes time that grows with their square. */
const PILE_OF_MARKS = /\p{M}{31}/u;

/** Whether there is no telling where it leads: it climbs with `..`, or holds what some parsers drop or stop at. */
export function isAmbiguous(uri: string): boolean {
  const text = decoded(uri);
  return CLIMB.test(text) || PILE_OF_MARKS.test(text) || /\p{Cc}|%[0-7][0-9a-f]/iu.test(text);
}

export function withoutQuery(uri: string): string {
  return uri.replace(/[?#].*/s, '');
}

/** One text for the spellings that a server may take for the same. It suits a pattern as well. */
export function folded(uri: string): string {
  return decoded(uri)
    .normalize()
    .toLowerCase()
    .trim()
    .replaceAll('\\', '/')
    .replace(/:\/\/[^/@]*@/, '://')
    .replace(/(?:\bfile:\/\/localhost|:80|:443)(?=\/|$)/, (found) => (found.startsWith('file') ? 'file://' : ''))
    .replace(/\/(?:\.?\/)*(?:\.$)?/g, '/');
}

/** All that a server may take it to name, folded. */
export function readingsOf(uri: string): string[] {
  const stems = new Set([uri, uri.replace(/#.*/s, ''), withoutQuery(uri)]);
  return Array.from(stems, (stem) => folded(stem).replace(/\/$/, '')).flatMap((stem) => [stem, `${stem}/`]);
}

function decoded(uri: string): string {
  let text = uri;
  for (let round = 0; round < DECODINGS && text.includes('%'); round++) text = text.replace(ESCAPES, percentDecoded);
  return text;
}

/** Text that cannot be decoded stays as it is. */
export function percentDecoded(run: string): string {
  try {
    return decodeURIComponent(run);
  } catch {
    return run;
  }
}
