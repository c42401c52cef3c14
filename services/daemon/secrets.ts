/** Shorter values are too likely to be ordinary words. */
const SHORTEST = 6;

/** The secrets that this process knows, so that none reaches a log or an error. */
export class Secrets {
  private values: string[] = [];

  add(value: string | undefined): void {
    if (!value || value.length < SHORTEST || this.values.includes(value)) return;
    this.values = [...this.values, value].sort((a, b) => b.length - a.length);
  }

  redact(text: string): string {
    return this.values.reduce((redacted, value) => redacted.replaceAll(value, '[redacted]'), text);
  }
}
