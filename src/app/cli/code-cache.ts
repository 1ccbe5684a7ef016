import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Script } from 'node:vm';

/** Soon enough that V8 has not yet dropped the code that only the start used. */
const SAVE_AFTER_MS = 20_000;
const STALE_MS = 14 * 24 * 60 * 60 * 1000;

/** V8's compiled code for each chunk. Only speed depends on it, so whatever fails here is passed over. */
export class CodeCache {
  readonly #folder: string | undefined;
  readonly #prefix: string;
  readonly #unsaved = new Map<string, Script>();

  /** Each `purpose` runs other functions, so each has its own entries. A chunk's name holds its hash. */
  constructor(purpose: string) {
    const { XDG_CACHE_HOME, HOME } = process.env;
    const home = XDG_CACHE_HOME || (HOME && join(HOME, '.cache'));
    this.#prefix = `${process.version}-${process.arch}-${purpose}-`;
    try {
      const folder = home ? join(home, 'custom-pi', 'code') : '';
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      const { uid, mode } = statSync(folder);
      // What is in it gets executed, so nobody else may be able to write there.
      if (uid === process.getuid?.() && (mode & 0o077) === 0) this.#folder = folder;
    } catch {}
  }

  read(chunk: string): Buffer | undefined {
    try {
      return this.#folder ? readFileSync(join(this.#folder, this.#prefix + chunk)) : undefined;
    } catch {
      return undefined;
    }
  }

  saveLater(chunk: string, script: Script): void {
    if (!this.#folder) return;
    if (this.#unsaved.size === 0) {
      process.once('exit', this.#saveAll);
      setTimeout(this.#saveInSteps, SAVE_AFTER_MS).unref();
    }
    this.#unsaved.set(chunk, script);
  }

  readonly #saveAll = (): void => {
    while (this.#unsaved.size) this.#saveOne();
  };

  readonly #saveInSteps = (): void => {
    this.#saveOne();
    if (this.#unsaved.size) setTimeout(this.#saveInSteps, 10).unref();
    else process.off('exit', this.#saveAll);
  };

  #saveOne(): void {
    const [[chunk, script] = []] = this.#unsaved;
    if (!chunk || !script || !this.#folder) return;
    this.#unsaved.delete(chunk);
    try {
      const path = join(this.#folder, this.#prefix + chunk);
      writeFileSync(`${path}.${process.pid}`, script.createCachedData(), { mode: 0o600 });
      renameSync(`${path}.${process.pid}`, path);
      if (this.#unsaved.size === 0) this.#prune(this.#folder);
    } catch {}
  }

  #prune(folder: string): void {
    for (const name of readdirSync(folder)) {
      const { atimeMs, mtimeMs } = statSync(join(folder, name));
      if (Date.now() - Math.max(atimeMs, mtimeMs) > STALE_MS) rmSync(join(folder, name));
    }
  }
}
