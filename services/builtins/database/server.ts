import { type Context, createServer, type Server } from '../../../interfaces/node/server/index.ts';
import { READS, WRITES } from '../marks.ts';
import type { Site } from '../site.ts';
import { TimedOut, Workers } from '../workers.ts';
import type { Rows, Statement } from './statement.ts';

const SCHEMA_ROWS = 100_000;
const OWN_OBJECTS = "name NOT LIKE 'sqlite\\_%' ESCAPE '\\'";

const VALUE = {
  anyOf: [
    { type: ['string', 'number', 'boolean', 'null'] },
    { type: 'object', properties: { base64: { type: 'string' } }, required: ['base64'] },
  ],
} as const;

const STATEMENT = {
  type: 'object',
  properties: {
    sql: { type: 'string', description: 'One SQLite statement, with ? or :name in place of values' },
    params: {
      description: 'A list for ?, or an object for :name. A blob is {"base64": "…"}',
      anyOf: [
        { type: 'array', items: VALUE },
        { type: 'object', additionalProperties: VALUE },
      ],
    },
  },
  required: ['sql'],
} as const;

interface Settings {
  path: string;
  write?: boolean;
  maxRows?: number;
  timeoutMs?: number;
}

/** Runs one of our own queries about the schema. */
type Inspect = (context: Context, sql: string, ...params: string[]) => Promise<Rows['rows']>;

export function createDatabase(settings: Settings, site: Site): Server {
  const { write: writable = false, maxRows = 1000, timeoutMs = 10_000 } = settings;
  const workers = new Workers<Statement, Rows>(site, 'sqlite-process.js');
  const common = { path: site.resolve(settings.path), writable, writes: false, maxRows, lockWaitMs: timeoutMs >> 1 };
  const run = (sql: string, context: Context, more?: Partial<Statement>): Promise<Rows> =>
    workers
      .run({ ...common, sql, argumentsText: context.argumentsText, ...more }, timeoutMs, context)
      .catch((error) => {
        const effect = more?.writes ? ' It took effect wholly or not at all: check before repeating it.' : '';
        throw error instanceof TimedOut ? new Error(`The statement timed out after ${timeoutMs} ms.${effect}`) : error;
      });
  const server = createServer({ name: 'database' });

  server.tools.add({
    name: 'query',
    title: 'Query the database',
    description: `Runs a read-only SQL query on the SQLite database, and returns up to ${maxRows} rows. An integer beyond 2^53 comes as a string.`,
    annotations: READS,
    inputSchema: STATEMENT,
    handler: ({ sql }, context) => run(sql, context),
  });
  if (writable) {
    server.tools.add({
      name: 'execute',
      title: 'Change the database',
      description:
        'Runs one SQL statement that changes the SQLite database (INSERT, UPDATE, DELETE, CREATE), and commits it.',
      annotations: WRITES,
      inputSchema: STATEMENT,
      async handler({ sql }, context) {
        const { changes, last_insert_rowid, ...returned } = await run(sql, context, { writes: true });
        return { changes, last_insert_rowid, ...(returned.columns.length > 0 && returned) };
      },
    });
  }
  addSchema(server, async (context, sql, ...params) => {
    const { rows, truncated } = await run(sql, context, {
      argumentsText: JSON.stringify({ params }),
      maxRows: SCHEMA_ROWS,
    });
    if (truncated) throw new Error('The schema is too large to give whole. Query sqlite_schema for a part of it.');
    return rows;
  });
  return server;
}

function addSchema({ tools, resources }: Server, inspect: Inspect): void {
  const tables = `FROM sqlite_schema WHERE type IN ('table', 'view') AND ${OWN_OBJECTS}`;
  tools.add({
    name: 'list_tables',
    title: 'List tables',
    description: 'Lists the tables and views of the SQLite database.',
    annotations: READS,
    handler: async (_, context) => ({ tables: await inspect(context, `SELECT name, type ${tables} ORDER BY name`) }),
  });

  tools.add({
    name: 'describe_table',
    title: 'Describe a table',
    description: 'The columns, foreign keys and indexes of a table or view in the SQLite database.',
    annotations: READS,
    inputSchema: { type: 'object', properties: { table: { type: 'string' } }, required: ['table'] },
    async handler({ table }, context) {
      const about = (sql: string): Promise<Rows['rows']> => inspect(context, sql, table);
      const [found] = await about(`SELECT name, type, sql ${tables} AND name = ? COLLATE NOCASE`);
      if (!found) throw new Error(`There is no table ${JSON.stringify(table)}. list_tables names them all.`);
      return {
        ...found,
        columns: await about(`SELECT name, type, "notnull" AS not_null, dflt_value AS "default", pk AS primary_key
          FROM pragma_table_xinfo(?) WHERE hidden <> 1`),
        foreign_keys: await about('SELECT "from", "table", "to" FROM pragma_foreign_key_list(?)'),
        indexes: await about(
          "SELECT name, sql FROM sqlite_schema WHERE type = 'index' AND tbl_name = ? COLLATE NOCASE",
        ),
      };
    },
  });

  resources.add({
    uri: 'database://schema',
    name: 'schema',
    description: 'The statements that define the SQLite database.',
    mimeType: 'application/sql',
    async read(context) {
      const rows = await inspect(context, `SELECT sql FROM sqlite_schema WHERE sql NOT NULL AND ${OWN_OBJECTS}`);
      return rows.map(({ sql }) => `${sql};\n`).join('');
    },
  });
}
