import { type Node, parseTree } from 'jsonc-parser';
import { messageOf } from '../../core/protocol/errors.ts';
import { Json } from '../../core/protocol/json.ts';
import { isObject } from '../../core/support/collections.ts';
import { UsageError } from '../../daemon/config/config.ts';
import { isYaml, parseJson, readText } from '../../daemon/config/parse.ts';

/** JSON, with comments and trailing commas if it likes. Numbers keep the digits that were typed. */
export function readWorkflowFile(file: string): Json {
  try {
    if (isYaml(file)) throw new Error('a workflow is written in JSON, not YAML');
    const text = readText(file);
    if (!isObject(parseJson(text))) throw new Error('it must hold an object with "steps"');
    const exact = ({ type, children = [], offset, length }: Node): string => {
      if (type === 'object') return `{${children.map(exact).join(',')}}`;
      if (type === 'array') return `[${children.map(exact).join(',')}]`;
      return type === 'property' ? children.map(exact).join(':') : text.slice(offset, offset + length);
    };
    return Json.parse(exact(parseTree(text, [], { allowTrailingComma: true }) as Node));
  } catch (error) {
    throw new UsageError(`${file}: ${messageOf(error)}`);
  }
}
