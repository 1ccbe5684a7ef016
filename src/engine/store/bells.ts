import { type FSWatcher, mkdirSync, watch, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Emitter, type Stop } from '../feeds/feed.ts';

export type Topic = 'asks' | 'spend' | 'changes' | 'memory' | 'offers';

/** Tells every process that shares the database what has changed, by touching a file, so that none has to poll. */
export class Bells {
  readonly #folder: string;
  readonly #rung = new Emitter<string>();
  #listeners = 0;
  #watcher: FSWatcher | undefined;

  constructor(folder: string) {
    this.#folder = folder;
  }

  ring(topic: Topic): void {
    this.#rung.emit(topic);
    this.#inFolder(() => writeFileSync(join(this.#folder, topic), String(process.pid), { mode: 0o600 }));
  }

  on(topic: Topic, listener: () => void): Stop {
    const stop = this.#rung.on((rung) => rung === topic && listener());
    if (this.#listeners++ === 0) {
      this.#inFolder(() => {
        this.#watcher = watch(this.#folder, { persistent: false }, (_, name) => this.#rung.emit(name ?? ''));
        this.#watcher.on('error', () => {});
      });
    }
    return () => {
      stop();
      if (--this.#listeners === 0) this.#watcher?.close();
    };
  }

  #inFolder(work: () => void): void {
    try {
      mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
      work();
    } catch {
      // Other processes then hear late. Whoever waits on an answer also polls.
    }
  }
}
