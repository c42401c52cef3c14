/** What a tool's result says in words, whatever shape its server gave it. */
export function textIn(result: { content?: unknown } | undefined): string {
  const blocks: ({ text?: unknown } | null)[] = Array.isArray(result?.content) ? result.content : [];
  return blocks.flatMap((block) => (typeof block?.text === 'string' ? block.text : [])).join('\n');
}
