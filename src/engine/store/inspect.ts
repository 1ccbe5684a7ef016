import { closeSync, mkdirSync, openSync, readSync } from 'node:fs';
import { dirname } from 'node:path';
import { APPLICATION_ID, MIGRATIONS } from './migrations.ts';

const MAGIC = 'SQLite format 3\0';

export function refuseUnlessOurs(path: string, applicationId: number, version: number): void {
  if (applicationId !== APPLICATION_ID) {
    throw new Error(`${path} is not a custom-pi database, so it was left untouched. Move it away to get a new one.`);
  }
  if (version > MIGRATIONS.length) {
    throw new Error(
      `${path} was written by a newer custom-pi (format ${version}; this one reads up to ${MIGRATIONS.length}), so it was left untouched. Upgrade custom-pi.`,
    );
  }
}

/**
 * A first start writes one page before its tables, and may be seen or killed in between. Such a file has no write-ahead
 * log, has never had a table, and has neither a version nor an application id.
 */
const isBlank = (header: Buffer): boolean =>
  header[18] === 1 && [40, 60, 68].every((offset) => header.readInt32BE(offset) === 0);

/**
 * Reads the header itself, because SQLite may roll back or checkpoint a file merely on opening it.
 * Only before any thread has the file open: closing it here would drop all of this process's locks on it.
 */
export function createOrInspect(path: string): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const file = openSync(path, 'a+', 0o600);
  const header = Buffer.alloc(100);
  const length = readSync(file, header, 0, header.length, 0);
  closeSync(file);
  if (length === 0) return;
  const isSqlite = header.toString('latin1', 0, MAGIC.length) === MAGIC;
  if (isSqlite && isBlank(header)) return;
  refuseUnlessOurs(path, isSqlite ? header.readInt32BE(68) : 0, header.readInt32BE(60));
}
