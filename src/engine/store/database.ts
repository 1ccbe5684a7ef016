import Database from 'better-sqlite3';
import { codeOf } from '../errors.ts';
import { refuseUnlessOurs } from './inspect.ts';
import { APPLICATION_ID, MIGRATIONS } from './migrations.ts';
import type { Statement } from './sql.ts';

const BUSY_TIMEOUT_MS = 10_000;

function migrate(database: Database.Database, migrations: readonly string[]): void {
  const version = (): number => database.pragma('user_version', { simple: true }) as number;
  // A newer version's header may still be in the write-ahead log.
  refuseUnlessOurs(database.name, APPLICATION_ID, version());
  if (version() === migrations.length) return;
  database
    .transaction(() => {
      // Another process may have migrated while this one waited for the lock.
      refuseUnlessOurs(database.name, APPLICATION_ID, version());
      for (const migration of migrations.slice(version())) database.exec(migration);
      database.pragma(`application_id = ${APPLICATION_ID}`);
      database.pragma(`user_version = ${migrations.length}`);
    })
    .immediate();
}

/** SQLite does not wait for the lock that this switch needs, so racing first starts must retry. */
function useWriteAheadLog(database: Database.Database): void {
  for (const deadline = Date.now() + BUSY_TIMEOUT_MS; ; ) {
    try {
      database.pragma('journal_mode = WAL');
      return;
    } catch (error) {
      if (codeOf(error) !== 'SQLITE_BUSY' || Date.now() > deadline) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
    }
  }
}

/** Opens the product's database, creating it or bringing it up to date. Blocks, so it belongs in the worker. */
export function openDatabase(path: string): Database.Database {
  const database = new Database(path, { timeout: BUSY_TIMEOUT_MS });
  try {
    // Only an empty file can take this, and later it lets pruning give disk space back.
    if (database.pragma('page_count', { simple: true }) === 0) database.pragma('auto_vacuum = INCREMENTAL');
    // Before WAL, so that the application id is in the file's own header from its first byte on.
    migrate(database, MIGRATIONS);
    useWriteAheadLog(database);
    database.pragma('synchronous = NORMAL');
    database.pragma('foreign_keys = ON');
    return database;
  } catch (error) {
    database.close();
    throw error;
  }
}

/** Runs all of the statements or none, and gives the rows of each. */
export function runAll(database: Database.Database, statements: Statement[]): unknown[][] {
  const prepared = statements.map(({ sql, values }) => ({ statement: database.prepare(sql), values }));
  const all = database.transaction(() =>
    prepared.map(({ statement, values }) => (statement.reader ? statement.all(values) : [statement.run(values)])),
  );
  return prepared.every(({ statement }) => statement.readonly) ? all.deferred() : all.immediate();
}
