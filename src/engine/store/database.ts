import Database from 'better-sqlite3';
import { codeOf, messageOf } from '../errors.ts';
import { refuseUnlessOurs } from './inspect.ts';
import { APPLICATION_ID, MIGRATIONS } from './migrations.ts';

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

/** SQLite's own messages do not name the file. */
export function describeFailure(path: string, error: unknown): string {
  return codeOf(error)?.startsWith('SQLITE') ? `${path}: ${messageOf(error)}` : messageOf(error);
}
