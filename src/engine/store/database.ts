import { closeSync, mkdirSync, openSync, readSync } from 'node:fs';
import { dirname } from 'node:path';
import Database from 'better-sqlite3';
import { codeOf } from '../errors.ts';
import { APPLICATION_ID, MIGRATIONS } from './migrations.ts';

const BUSY_TIMEOUT_MS = 10_000;
const MAGIC = 'SQLite format 3\0';

function refuseUnlessOurs(path: string, applicationId: number, version: number): void {
  if (applicationId !== APPLICATION_ID) {
    throw new Error(`${path} is not a custom-pi database, so it was left untouched. Move it away to get a new one.`);
  }
  if (version > MIGRATIONS.length) {
    throw new Error(
      `${path} was written by a newer custom-pi (format ${version}; this one reads up to ${MIGRATIONS.length}), so it was left untouched. Upgrade custom-pi.`,
    );
  }
}

/** Reads the header itself, because SQLite may roll back or checkpoint a file merely on opening it. */
function createOrInspect(path: string): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const file = openSync(path, 'a+', 0o600);
  const header = Buffer.alloc(100);
  const length = readSync(file, header, 0, header.length, 0);
  closeSync(file);
  if (length === 0) return;
  const isSqlite = header.toString('latin1', 0, MAGIC.length) === MAGIC;
  refuseUnlessOurs(path, isSqlite ? header.readInt32BE(68) : 0, header.readInt32BE(60));
}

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
  createOrInspect(path);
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
