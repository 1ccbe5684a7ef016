import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { messageOf } from './errors.ts';
import { BUILD_DIR } from './paths.ts';
import { createOrInspect } from './store/inspect.ts';
import type { Methods } from './worker.ts';

export type Request = { id: number; method: keyof Methods; argument: unknown } | 'close';
export type Reply = { id: number } & ({ result: unknown } | { error: string });

/** The thread costs about 10 MB, so it ends when it has had nothing to do for this long. */
const IDLE_MS = 5000;

/** Left to itself on a large machine, V8 lets garbage grow to hundreds of megabytes. */
const HEAP = { maxYoungGenerationSizeMb: 24 };

interface Connection {
  worker: Worker;
  waiting: Map<number, (reply: Reply) => void>;
  ended: Promise<void>;
}

/** The thread for work that blocks: SQLite, and undo's looking at files. It starts on first use. */
export class Thread {
  /** While any of these says so, the thread holds something that a later call will want. */
  readonly needs: (() => boolean)[] = [];
  readonly #database: string;
  #connection: Connection | undefined;
  #closing: Promise<void> = Promise.resolve();
  #idle: NodeJS.Timeout | undefined;
  #isVetted = false;
  #lastId = 0;

  constructor(database: string) {
    this.#database = database;
  }

  get isOpen(): boolean {
    return this.#connection !== undefined;
  }

  async call<Method extends keyof Methods>(
    method: Method,
    argument: Parameters<Methods[Method]>[0],
  ): Promise<Awaited<ReturnType<Methods[Method]>>> {
    clearTimeout(this.#idle);
    this.#connection ??= this.#connect();
    const { worker, waiting } = this.#connection;
    const id = ++this.#lastId;
    worker.ref();
    const reply = await new Promise<Reply>((resolve) => {
      worker.postMessage({ id, method, argument } satisfies Request);
      waiting.set(id, resolve);
    });
    waiting.delete(id);
    if (waiting.size === 0 && this.#connection?.worker === worker) {
      worker.unref();
      this.#closeWhenIdle();
    }
    if ('error' in reply) throw new Error(reply.error);
    return reply.result as Awaited<ReturnType<Methods[Method]>>;
  }

  /** Finishes what was asked and ends the thread. A later call starts another. */
  close(): Promise<void> {
    clearTimeout(this.#idle);
    if (this.#connection) {
      this.#connection.worker.ref();
      this.#connection.worker.postMessage('close' satisfies Request);
      this.#closing = this.#connection.ended;
      this.#connection = undefined;
    }
    return this.#closing;
  }

  #closeWhenIdle(): void {
    this.#idle = setTimeout(
      () => (this.needs.some((isNeeded) => isNeeded()) ? this.#closeWhenIdle() : this.close()),
      IDLE_MS,
    ).unref();
  }

  #connect(): Connection {
    if (!this.#isVetted || !existsSync(this.#database)) createOrInspect(this.#database);
    this.#isVetted = true;
    const waiting: Connection['waiting'] = new Map();
    const worker = new Worker(join(BUILD_DIR, 'worker.cjs'), { workerData: this.#database, resourceLimits: HEAP });
    let failure = 'its thread ended';
    worker.on('message', (reply: Reply) => waiting.get(reply.id)?.(reply));
    worker.on('error', (error) => {
      failure = messageOf(error);
    });
    const ended = new Promise<void>((resolve) => {
      worker.once('exit', () => {
        if (this.#connection?.worker === worker) this.#connection = undefined;
        for (const [id, answer] of waiting) answer({ id, error: `Cannot use ${this.#database}: ${failure}` });
        resolve();
      });
    });
    return { worker, waiting, ended };
  }
}
