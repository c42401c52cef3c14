/** What callers did not have to read. Each figure is net: searches and pages that were read later count against it. */

export type Saver = 'compact' | 'search' | 'handles' | 'deltas';

/** About right for tool lists and JSON under current tokenizers. */
const BYTES_PER_TOKEN = 4;

export class Savings {
  private readonly bytes: Record<Saver, number> = { compact: 0, search: 0, handles: 0, deltas: 0 };

  constructor(readonly bytesOf: (text: string) => number) {}

  /** `sent` went to a caller in place of that many bytes. */
  record(saver: Saver, insteadOfBytes: number, sent: string): void {
    this.bytes[saver] += insteadOfBytes - this.bytesOf(sent);
  }

  report(): Record<string, { bytes: number; tokens: number }> {
    return Object.fromEntries(
      Object.entries(this.bytes).map(([saver, bytes]) => [
        saver,
        { bytes, tokens: Math.round(bytes / BYTES_PER_TOKEN) },
      ]),
    );
  }
}
