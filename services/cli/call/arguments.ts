import { messageOf } from '../../core/protocol/errors.ts';
import { Json } from '../../core/protocol/json.ts';
import { isObject } from '../../core/support/collections.ts';
import { UsageError } from '../../daemon/config/config.ts';

export const ARGUMENTS_HELP = 'one JSON object, - to read it from stdin, or name=text and name:=JSON pairs';

/** A tool's arguments from the words of a command line. JSON keeps its text, and so its long integers. */
export async function toolArguments(words: string[]): Promise<Json> {
  const [first = '{}'] = words;
  const pairs = words.map((word) => /^([^\s=:{["']+)(:?)=(.*)$/s.exec(word));
  if (words.length > 1 || pairs[0]) return fromPairs(pairs, words);
  const text = first === '-' ? await (await import('node:stream/consumers')).text(process.stdin) : first;
  const json = parse(text, 'The arguments are');
  if (!isObject(json.value)) throw new UsageError('The arguments must be a JSON object, such as {"city":"Suzhou"}.');
  return json;
}

function fromPairs(pairs: (RegExpExecArray | null)[], words: string[]): Json {
  const members = pairs.map((pair, index) => {
    if (!pair) throw new UsageError(`"${words[index]}" is not name=value. JSON must be quoted as one word.`);
    const [, name, isJson, value = ''] = pair;
    return `${JSON.stringify(name)}:${isJson ? parse(value, `The value of ${name} is`).text : JSON.stringify(value)}`;
  });
  return Json.raw(`{${members.join(',')}}`);
}

function parse(text: string, subject: string): Json {
  try {
    return Json.parse(text);
  } catch (error) {
    throw new UsageError(`${subject} not JSON: ${messageOf(error)}`);
  }
}
