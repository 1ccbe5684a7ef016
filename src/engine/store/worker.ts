import { parentPort, workerData } from 'node:worker_threads';
import type Database from 'better-sqlite3';
import { codeOf, messageOf } from '../errors.ts';
import { openDatabase } from './database.ts';
import type { Reply, Statement } from './store.ts';

const path: string = workerData;
let database: Database.Database | undefined;

function execute(statements: Statement[]): unknown[][] {
  database ??= openDatabase(path);
  const open = database;
  const prepared = statements.map(({ sql, values }) => ({ statement: open.prepare(sql), values }));
  const transaction = open.transaction(() =>
    prepared.map(({ statement, values }) => (statement.reader ? statement.all(values) : [statement.run(values)])),
  );
  return prepared.every(({ statement }) => statement.readonly) ? transaction.deferred() : transaction.immediate();
}

parentPort?.on('message', (request: Statement[] | 'close') => {
  if (request === 'close') {
    database?.close();
    parentPort?.close();
    return;
  }
  let reply: Reply;
  try {
    reply = { rows: execute(request) };
  } catch (error) {
    reply = { error: codeOf(error)?.startsWith('SQLITE') ? `${path}: ${messageOf(error)}` : messageOf(error) };
  }
  parentPort?.postMessage(reply);
});
