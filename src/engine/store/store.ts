import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { messageOf } from '../errors.ts';
import { BUILD_DIR } from '../paths.ts';

export type SqlValue = string | number | bigint | Uint8Array | null;

export interface Statement {
  sql: string;
  values: SqlValue[];
}

export type Reply = { rows: unknown[][] } | { error: string };

/** A statement whose interpolated values are bound, never spliced in. */
export function sql(parts: TemplateStringsArray, ...values: SqlValue[]): Statement {
  return { sql: parts.join('?'), values };
}

/** The thread costs about 10 MB, so it ends when it has had nothing to do for this long. */
const IDLE_MS = 3000;

interface Connection {
  worker: Worker;
  /** The worker answers in order. */
  waiting: ((reply: Reply) => void)[];
  ended: Promise<void>;
}

/** The database. SQLite blocks, so it lives in a worker thread, which starts on first use. */
export class Store {
  readonly path: string;
  #connection: Connection | undefined;
  #closing: Promise<void> = Promise.resolve();
  #idle: NodeJS.Timeout | undefined;

  constructor(path: string) {
    this.path = path;
  }

  async query<Row>(statement: Statement): Promise<Row[]> {
    const [rows] = await this.transaction([statement]);
    return rows as Row[];
  }

  /** Runs all of the statements or none, and gives the rows of each. */
  async transaction(statements: Statement[]): Promise<unknown[][]> {
    clearTimeout(this.#idle);
    this.#connection ??= this.#connect();
    const { worker, waiting } = this.#connection;
    worker.ref();
    const reply = await new Promise<Reply>((resolve) => {
      worker.postMessage(statements);
      waiting.push(resolve);
    });
    if (waiting.length === 0 && this.#connection?.worker === worker) {
      worker.unref();
      this.#idle = setTimeout(() => void this.close(), IDLE_MS).unref();
    }
    if ('error' in reply) throw new Error(reply.error);
    return reply.rows;
  }

  /** Finishes what was asked and ends the thread. A later query starts another. */
  close(): Promise<void> {
    clearTimeout(this.#idle);
    if (this.#connection) {
      this.#connection.worker.ref();
      this.#connection.worker.postMessage('close');
      this.#closing = this.#connection.ended;
      this.#connection = undefined;
    }
    return this.#closing;
  }

  #connect(): Connection {
    const waiting: Connection['waiting'] = [];
    const worker = new Worker(join(BUILD_DIR, 'store-worker.cjs'), { workerData: this.path });
    let failure = 'its thread ended';
    worker.on('message', (reply: Reply) => waiting.shift()?.(reply));
    worker.on('error', (error) => {
      failure = messageOf(error);
    });
    const ended = new Promise<void>((resolve) => {
      worker.once('exit', () => {
        if (this.#connection?.worker === worker) this.#connection = undefined;
        for (const answer of waiting.splice(0)) answer({ error: `Cannot use ${this.path}: ${failure}` });
        resolve();
      });
    });
    return { worker, waiting, ended };
  }
}
