import { workerData } from 'node:worker_threads';
import type Database from 'better-sqlite3';
import { serve } from '../thread.ts';
import { describeFailure, openDatabase } from './database.ts';
import type { Statement } from './sql.ts';
import type { StoreMethods } from './store.ts';

const path: string = workerData;
let database: Database.Database | undefined;

function transaction(statements: Statement[]): unknown[][] {
  database ??= openDatabase(path);
  const open = database;
  const prepared = statements.map(({ sql, values }) => ({ statement: open.prepare(sql), values }));
  const all = open.transaction(() =>
    prepared.map(({ statement, values }) => (statement.reader ? statement.all(values) : [statement.run(values)])),
  );
  return prepared.every(({ statement }) => statement.readonly) ? all.deferred() : all.immediate();
}

serve(
  { transaction } satisfies StoreMethods,
  () => database?.close(),
  (error) => describeFailure(path, error),
);
