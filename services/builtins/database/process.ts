/** The only place where SQLite's native code is loaded. */
import { serveJobs } from '../serve-jobs.ts';
import { runStatement, type Statement } from './statement.ts';

const PACKAGE = '@photostructure/sqlite';
/** A closed connection keeps its file and cache until garbage is collected, and V8 does not see that weight. */
const STATEMENTS_PER_COLLECTION = 16;
let served = 0;

serveJobs(async (statement: Statement) => {
  if (++served % STATEMENTS_PER_COLLECTION === 0) setImmediate(() => globalThis.gc?.());
  const sqlite = await import('@photostructure/sqlite').catch(({ message }: Error) => {
    throw new Error(`The database tools need the optional package ${PACKAGE}: ${message.split('\n')[0]}`);
  });
  return runStatement(sqlite, statement);
});
