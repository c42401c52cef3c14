/** Annotations. No built-in tool is cacheable: read-only does not mean unchanging. */
export const READS = { readOnlyHint: true, openWorldHint: false };
export const WRITES = { readOnlyHint: false, destructiveHint: true, openWorldHint: false };
