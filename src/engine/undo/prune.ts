import type { Database } from 'better-sqlite3';
import { DAY_MS } from '../text/units.ts';
import type { Blobs } from './blobs.ts';
import type { Version } from './types.ts';

export const KEPT_DAYS = 30;
const MOST_TURNS = 500;
const MOST_AUTOMATIC = 20;
/** A copy that nothing names may still be a running process's "before". None keeps one this long. */
const LOOSE_MS = 2 * DAY_MS;

/** A checkpoint's files, by path from the project's top. Null for one that was there but is not covered. */
export type Manifest = [string, Version | null][];

export async function readManifest(hash: string, blobs: Blobs, root: string): Promise<Manifest | undefined> {
  const bytes = (await blobs.get([hash], root)).get(hash);
  return bytes && JSON.parse(bytes.toString());
}

/** Drops old turns and automatic checkpoints, then the copies that nothing needs. Named checkpoints stay. */
export async function prune(database: Database, blobs: Blobs, folder: string): Promise<void> {
  const [old, loose] = [Date.now() - KEPT_DAYS * DAY_MS, Date.now() - LOOSE_MS];
  const dropBeyond = (table: string, which: string, most: number): void => {
    const ranked = `SELECT id, at, row_number() OVER (PARTITION BY project ORDER BY id DESC) AS rank FROM ${table} WHERE ${which}`;
    database
      .prepare(`DELETE FROM ${table} WHERE id IN (SELECT id FROM (${ranked}) WHERE at < ? OR rank > ?)`)
      .run(old, most);
  };
  dropBeyond('turns', 'true', MOST_TURNS);
  dropBeyond('checkpoints', 'automatic', MOST_AUTOMATIC);

  const stale = new Set(
    database.prepare<[number], string>('SELECT hash FROM blobs WHERE used_at < ?').pluck().all(loose),
  );
  if (stale.size === 0) return;
  const column = (sql: string): string[] => database.prepare<[], string>(sql).pluck().all();
  const needed = new Set(column("SELECT before ->> 'hash' FROM changes UNION SELECT after ->> 'hash' FROM changes"));
  for (const manifest of column('SELECT DISTINCT manifest FROM checkpoints')) {
    needed.add(manifest);
    for (const [, version] of (await readManifest(manifest, blobs, folder)) ?? []) needed.add(version?.hash ?? '');
  }
  const drop = database.prepare('DELETE FROM blobs WHERE hash = ? AND used_at < ?');
  database
    .transaction(() => {
      for (const hash of stale) if (!needed.has(hash)) drop.run(hash, loose);
    })
    .immediate();
  database.pragma('incremental_vacuum');
}
