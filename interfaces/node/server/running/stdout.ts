/** On stdio, stdout carries the protocol and nothing else, so what code prints there goes to stderr. */
export function reserveStdout(): void {
  Object.assign(console, new console.Console(process.stderr));
}
