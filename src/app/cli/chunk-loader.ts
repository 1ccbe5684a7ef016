import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { Script } from 'node:vm';
import { CodeCache } from './code-cache.ts';

/** Keys wait no longer than this, plus one chunk, while the program loads. */
const LONGEST_STEP_MS = 4;

interface Chunk {
  exports: unknown;
}

/**
 * Loads the bundle's CommonJS chunks. Node's own cache holds only what V8 compiles up front;
 * this one is taken after a run, so it also holds every function that a start calls.
 */
export class ChunkLoader {
  readonly #folder: string;
  readonly #cache: CodeCache;
  readonly #chunks = new Map<string, Chunk>();
  readonly #requireOutside: NodeJS.Require;

  constructor(folder: string, purpose: string) {
    this.#folder = folder;
    this.#cache = new CodeCache(purpose);
    this.#requireOutside = createRequire(join(folder, 'launch.cjs'));
  }

  /** Gives the last chunk's exports. The event loop gets a turn between chunks. */
  async loadInSteps(names: string[]): Promise<unknown> {
    let [exports, stepBegan]: [unknown, number] = [undefined, Number.NEGATIVE_INFINITY];
    for (const name of names) {
      if (performance.now() - stepBegan > LONGEST_STEP_MS) {
        await new Promise(setImmediate);
        stepBegan = performance.now();
      }
      exports = this.#load(name);
    }
    return exports;
  }

  readonly #require = (id: string): unknown =>
    id.startsWith('./') ? this.#load(id.slice(2)) : this.#requireOutside(id);

  #load(name: string): unknown {
    let chunk = this.#chunks.get(name);
    if (chunk) return chunk.exports;
    chunk = { exports: {} };
    this.#chunks.set(name, chunk);
    const filename = join(this.#folder, name);
    const cachedData = this.#cache.read(name);
    // The build writes each chunk as one function expression, in ASCII.
    const script = new Script(readFileSync(filename, 'latin1'), { filename, cachedData });
    if (!cachedData || script.cachedDataRejected) this.#cache.saveLater(name, script);
    const importOutside = (id: string): Promise<unknown> => import(id);
    script.runInThisContext()(chunk.exports, this.#require, chunk, filename, this.#folder, importOutside);
    return chunk.exports;
  }
}
