// The other side of `thread.ts`.
import { dirname } from 'node:path';
import { parentPort, workerData } from 'node:worker_threads';
import type { Database } from 'better-sqlite3';
import { codeOf, messageOf } from './errors.ts';
import { library } from './memory/library/library.ts';
import { openDatabase, runAll } from './store/database.ts';
import type { Statement } from './store/sql.ts';
import type { Reply, Request } from './thread.ts';
import { recorder } from './undo/recorder.ts';

const path: string = workerData;
const closing = new AbortController();
let database: Database | undefined;

function open(): Database {
  database ??= openDatabase(path);
  return database;
}

const undoMethods = recorder(open, dirname(path), closing.signal);
const methods = {
  transaction: (statements: Statement[]): unknown[][] => runAll(open(), statements),
  ...undoMethods,
  ...library(open, dirname(path), closing.signal),
};

export type Methods = typeof methods;

async function answer({ id, method, argument }: Exclude<Request, 'close'>): Promise<void> {
  try {
    parentPort?.postMessage({ id, result: await methods[method](argument as never) } satisfies Reply);
  } catch (error) {
    // SQLite's own messages do not name the file.
    const message = codeOf(error)?.startsWith('SQLITE') ? `${path}: ${messageOf(error)}` : messageOf(error);
    parentPort?.postMessage({ id, error: message } satisfies Reply);
  }
}

/** Undo's work is done strictly in order. Nothing else waits for it. */
let queue = Promise.resolve();
const others = new Set<Promise<void>>();

parentPort?.on('message', (request: Request) => {
  if (request === 'close') {
    closing.abort();
    queue = queue.then(async () => {
      await Promise.all(others);
      database?.close();
      parentPort?.close();
    });
  } else if (request.method in undoMethods) queue = queue.then(() => answer(request));
  else {
    const answered: Promise<void> = answer(request).finally(() => others.delete(answered));
    others.add(answered);
  }
});
