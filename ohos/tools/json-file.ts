// Edits JSON that someone else keeps, leaving its comments and layout as they are.
import { applyEdits, type JSONPath, modify, type ParseError, parse, printParseErrorCode } from 'jsonc-parser';
import { Refusal } from './program.ts';

export class JsonFile<T> {
  text: string;
  readonly #name: string;

  constructor(name: string, bytes: Uint8Array) {
    this.#name = name;
    this.text = new TextDecoder().decode(bytes);
  }

  get value(): T {
    const errors: ParseError[] = [];
    const value: T = parse(this.text, errors, { allowTrailingComma: true });
    const [first] = errors;
    if (!first) return value;
    const line = this.text.slice(0, first.offset).split('\n').length;
    throw new Refusal(`${this.#name}, line ${line}: ${printParseErrorCode(first.error)}. Nothing was changed.`);
  }

  /** An index of -1 appends, and an undefined value removes. */
  set(path: JSONPath, value: unknown): void {
    const tabSize = /^ +/m.exec(this.text)?.[0].length ?? 2;
    const edits = modify(this.text, path, value, { formattingOptions: { insertSpaces: true, tabSize } });
    this.text = applyEdits(this.text, edits);
  }
}
