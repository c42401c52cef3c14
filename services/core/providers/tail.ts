const KEPT_LINES = 20;
const QUOTED_LINES = 5;
const LINE_CHARS = 500;

/** The last lines that a server printed. */
export class Tail {
  readonly lines: string[] = [];

  add(line: string): void {
    if (this.lines.push(line.slice(0, LINE_CHARS)) > KEPT_LINES) this.lines.shift();
  }

  /** To follow an error message. */
  get quotation(): string {
    return this.lines.length > 0 ? `\nIts last output:\n${this.lines.slice(-QUOTED_LINES).join('\n')}` : '';
  }
}
