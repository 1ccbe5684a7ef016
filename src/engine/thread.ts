import { join } from 'node:path';
import { parentPort, Worker } from 'node:worker_threads';
import { messageOf } from './errors.ts';
import { BUILD_DIR } from './paths.ts';

type Methods = Record<string, (argument: never) => unknown>;
type Request = { method: string; argument: unknown } | 'close';
type Reply = { result: unknown } | { error: string };

/** A thread costs about 10 MB, and starting one about 30 ms. */
const IDLE_MS = 10 * 60_000;

interface Connection {
  worker: Worker;
  /** The worker answers in order. */
  waiting: ((reply: Reply) => void)[];
  ended: Promise<void>;
}

/** Work that blocks, in a worker thread that starts on first use and ends when it has long been idle. */
export class Thread<Served extends Methods> {
  /** While this says so, the thread holds something that a later call needs. */
  isNeeded: () => boolean = () => false;
  readonly #file: string;
  readonly #data: () => string;
  #connection: Connection | undefined;
  #closing: Promise<void> = Promise.resolve();
  #idle: NodeJS.Timeout | undefined;

  /** `data` gives the path of the file that the thread works on, each time that it starts. */
  constructor(file: string, data: () => string) {
    [this.#file, this.#data] = [file, data];
  }

  async call<Method extends keyof Served & string>(
    method: Method,
    argument: Parameters<Served[Method]>[0],
  ): Promise<Awaited<ReturnType<Served[Method]>>> {
    clearTimeout(this.#idle);
    this.#connection ??= this.#connect();
    const { worker, waiting } = this.#connection;
    worker.ref();
    const reply = await new Promise<Reply>((resolve) => {
      worker.postMessage({ method, argument } satisfies Request);
      waiting.push(resolve);
    });
    if (waiting.length === 0 && this.#connection?.worker === worker) {
      worker.unref();
      clearTimeout(this.#idle);
      this.#idle = setTimeout(() => this.isNeeded() || this.close(), IDLE_MS).unref();
    }
    if ('error' in reply) throw new Error(reply.error);
    return reply.result as Awaited<ReturnType<Served[Method]>>;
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

  #connect(): Connection {
    const waiting: Connection['waiting'] = [];
    const workerData = this.#data();
    const worker = new Worker(join(BUILD_DIR, this.#file), { workerData });
    let failure = 'its thread ended';
    worker.on('message', (reply: Reply) => waiting.shift()?.(reply));
    worker.on('error', (error) => {
      failure = messageOf(error);
    });
    const ended = new Promise<void>((resolve) => {
      worker.once('exit', () => {
        if (this.#connection?.worker === worker) this.#connection = undefined;
        for (const answer of waiting.splice(0)) answer({ error: `Cannot use ${workerData}: ${failure}` });
        resolve();
      });
    });
    return { worker, waiting, ended };
  }
}

/** The worker's side: answers each call in turn. */
export function serve(methods: Methods, close: () => void, describe: (error: unknown) => string = messageOf): void {
  let queue = Promise.resolve();
  parentPort?.on('message', (request: Request) => {
    queue = queue.then(async () => {
      if (request === 'close') {
        close();
        parentPort?.close();
        return;
      }
      try {
        parentPort?.postMessage({ result: await methods[request.method]?.(request.argument as never) } satisfies Reply);
      } catch (error) {
        parentPort?.postMessage({ error: describe(error) } satisfies Reply);
      }
    });
  });
}
