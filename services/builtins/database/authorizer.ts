/** What a statement may do. SQLite asks about each action while it compiles, views and triggers included. */
import type * as Sqlite from '@photostructure/sqlite';

const PRAGMAS_WITH_SUBJECT =
  /^(?:table_(?:x?info|list)|index_(?:x?info|list)|foreign_key_(?:list|check)|(?:integrity|quick)_check)$/i;
const PRAGMAS_TO_READ =
  /^(?:(?:user|data|schema)_version|application_id|page_(?:count|size)|freelist_count|encoding|journal_mode|foreign_keys|compile_options|(?:function|collation|module)_list)$/i;
const PRAGMAS_TO_SET = /^(?:user_version|application_id)$/i;
const FORBIDDEN_FUNCTIONS = /^(?:load_extension|fts3_tokenizer)$/i;
/** To read an R*Tree, SQLite prepares writes to these. `query_only` keeps any from running. */
const RTREE_TABLES = /_(?:node|rowid|parent)$/;

export interface Action {
  code: number;
  first: string | null;
  second: string | null;
}

/** Why the action is refused, if it is. */
export function objectionTo(
  { code, first, second }: Action,
  mayWrite: boolean,
  codes: typeof Sqlite.constants,
): string | undefined {
  const subject = first ?? '';
  switch (code) {
    case codes.SQLITE_SELECT:
    case codes.SQLITE_READ:
    case codes.SQLITE_RECURSIVE:
      return undefined;
    case codes.SQLITE_FUNCTION:
      return FORBIDDEN_FUNCTIONS.test(second ?? '') ? `${second}() is not allowed` : undefined;
    case codes.SQLITE_PRAGMA: {
      const allowed = second === null ? PRAGMAS_TO_READ.test(subject) : mayWrite && PRAGMAS_TO_SET.test(subject);
      return allowed || PRAGMAS_WITH_SUBJECT.test(subject) ? undefined : `this PRAGMA ${subject} is not allowed`;
    }
    case codes.SQLITE_ATTACH:
    case codes.SQLITE_DETACH:
      return 'ATTACH and VACUUM are not allowed, since they reach other files';
    case codes.SQLITE_TRANSACTION:
    case codes.SQLITE_SAVEPOINT:
      return 'each statement is a transaction of its own';
    case codes.SQLITE_CREATE_TEMP_TABLE:
    case codes.SQLITE_CREATE_TEMP_VIEW:
    case codes.SQLITE_CREATE_TEMP_TRIGGER:
      return 'nothing temporary outlasts its statement';
  }
  return mayWrite || RTREE_TABLES.test(subject) ? undefined : 'a query cannot change the database';
}
