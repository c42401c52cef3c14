import { Json } from '../protocol/json.ts';
import { getOrCreate, isObject } from '../support/collections.ts';

const INDEX = /^(?:0|[1-9]\d*)$/;

/** A result that steps draw on. Each part is cut from the text once, however many steps ask for it. */
export class Source {
  private readonly children = new Map<string, Source | undefined>();
  private container: Json<unknown> | undefined = undefined;
  private items: Json<unknown>[] | undefined = undefined;

  constructor(readonly json: Json<unknown>) {}

  at(path: readonly string[]): Source | undefined {
    return path.reduce<Source | undefined>((source, key) => source?.child(key), this);
  }

  private child(key: string): Source | undefined {
    return getOrCreate(this.children, key, () => {
      this.container ??= opened(this.json);
      this.items ??= this.container.items();
      const { container, items } = this;
      const json = isObject(container.value) ? container.get(key) : INDEX.test(key) ? items[Number(key)] : undefined;
      return json && new Source(json);
    });
  }
}

/** Many servers return JSON as text, so a path may go on into a string. */
function opened(json: Json<unknown>): Json<unknown> {
  try {
    return typeof json.value === 'string' ? Json.parse(json.value) : json;
  } catch {
    return json;
  }
}
