import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type Feed, feed } from '../feeds/feed.ts';
import { runFolder, STORE_FILE } from '../paths.ts';
import { Thread } from '../thread.ts';
import { Bells, type Topic } from './bells.ts';
import type { Statement } from './sql.ts';

/** The database. SQLite blocks, so it lives in a worker thread, which starts on first use. */
export class Store {
  readonly path: string;
  readonly bells: Bells;
  readonly thread: Thread;

  constructor(agentDir: string) {
    this.path = join(agentDir, STORE_FILE);
    this.bells = new Bells(join(runFolder(agentDir), 'bells'));
    this.thread = new Thread(this.path);
  }

  /** False until something has been stored, so that a look need not create the database. */
  get exists(): boolean {
    return existsSync(this.path);
  }

  async query<Row>(statement: Statement): Promise<Row[]> {
    const [rows] = await this.transaction([statement]);
    return rows as Row[];
  }

  /** Runs all of the statements or none, and gives the rows of each. */
  transaction(statements: Statement[]): Promise<unknown[][]> {
    return this.thread.call('transaction', statements);
  }

  /** Like `transaction`, and then tells whoever watches the topic, in any process. */
  async change<Row>(topic: Topic, ...statements: Statement[]): Promise<Row[]> {
    const [rows] = await this.transaction(statements);
    this.bells.ring(topic);
    return rows as Row[];
  }

  /** How often a topic has changed since the subscription began. */
  changes(topic: Topic): Feed<number> {
    return feed((changed) => {
      let count = 0;
      const stop = this.bells.on(topic, () => {
        count++;
        changed();
      });
      return { read: () => count, stop };
    });
  }

  /** A feed of what `load` reads, read again at each change to the topic. Undefined until the first reading. */
  watch<Value>(topics: Topic | Topic[], load: () => Promise<Value>): Feed<Value | undefined> {
    return feed((changed) => {
      let value: Value | undefined;
      let state: 'idle' | 'loading' | 'stale' = 'idle';
      const refresh = async (): Promise<void> => {
        if (state !== 'idle') {
          state = 'stale';
          return;
        }
        do {
          state = 'loading';
          // Whoever writes to a broken database says so. A view keeps what it had.
          value = await load().catch(() => value);
          changed();
        } while (state !== 'loading');
        state = 'idle';
      };
      if (this.exists) void refresh();
      const stops = [topics].flat().map((topic) => this.bells.on(topic, refresh));
      return { read: () => value, stop: () => stops.map((stop) => stop()) };
    });
  }
}
