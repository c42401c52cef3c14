// Edits JSON that someone else keeps, leaving its comments and layout as they are.
import { applyEdits, type JSONPath, modify } from 'jsonc-parser';
import { messageOf } from '../../services/core/protocol/errors.ts';
import { parseJson, readText } from '../../services/daemon/config/parse.ts';
import { Refusal } from './program.ts';

export class JsonFile<T> {
  text: string;
  /** As it was read. */
  readonly value: T;

  /** `name` is what a refusal calls the file. */
  constructor(path: string, name = path) {
    try {
      this.text = readText(path);
      this.value = (parseJson(this.text) ?? {}) as T;
    } catch (error) {
      throw new Refusal(`${name}: ${messageOf(error)}. Nothing was changed.`);
    }
  }

  /** An index of -1 appends, and an undefined value removes. */
  set(path: JSONPath, value: unknown): void {
    const tabSize = /^ +/m.exec(this.text)?.[0].length ?? 2;
    const edits = modify(this.text, path, value, { formattingOptions: { insertSpaces: true, tabSize } });
    this.text = applyEdits(this.text, edits);
  }
}
