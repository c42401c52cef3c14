/**
 * A task resumes by starting again from the top. Whatever it decided or found before is remembered under a key, so it
 * comes straight back to where it stopped, asking no model and calling no tool on the way.
 */
import { messageOf } from '../../core/protocol/errors.ts';
import { Json } from '../../core/protocol/json.ts';
import type { Journal, JournalText } from '../../core/workflow/journal.ts';
import { Halt } from '../halt.ts';
import type { Spending } from './types.ts';

export class Memory {
  readonly spent: Spending = { promptTokens: 0, completionTokens: 0, calls: 0 };
  private readonly values = new Map<string, unknown>();

  constructor(
    private readonly journal: Journal,
    records: JournalText['records'],
  ) {
    for (const { key, value, spent } of records.flatMap((record) => (record ? [record.value] : []))) {
      if (spent) this.count(spent);
      else this.values.set(key as string, value);
    }
  }

  has(key: string): boolean {
    return this.values.has(key);
  }

  async remember<T>(key: string, find: () => Promise<T>): Promise<T> {
    if (this.values.has(key)) return this.values.get(key) as T;
    const value = await find();
    await this.journal.add(Json.of({ key, value })).catch((error) => {
      throw new Halt(`The task cannot be journalled: ${messageOf(error)}`);
    });
    this.values.set(key, value);
    return value;
  }

  spend(spent: Partial<Spending>): void {
    this.count(spent);
    void this.journal.add(Json.of({ spent }));
  }

  private count({ promptTokens = 0, completionTokens = 0, calls = 0 }: Partial<Spending>): void {
    this.spent.promptTokens += promptTokens;
    this.spent.completionTokens += completionTokens;
    this.spent.calls += calls;
  }
}
