import { createHash } from 'node:crypto';
import { constants, lstatSync, readFileSync, readlinkSync, type Stats } from 'node:fs';
import { dirname } from 'node:path';
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import type { Database, Statement } from 'better-sqlite3';
import { realPath } from '../folders.ts';
import { IV_BYTES, seal, TAG_BYTES, unseal } from '../vault/cipher.ts';
import { gitBlobs } from './git.ts';
import { LARGEST_FILE } from './limits.ts';
import type { Version } from './types.ts';

export const isLink = ({ mode }: Version): boolean => (mode & constants.S_IFMT) === constants.S_IFLNK;

export function lookAt(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined; // A file stands where one of its folders was.
  }
}

/** Once one of its folders has become a link, a path names some other file. */
export const isBehindLink = (path: string): boolean => realPath(dirname(path)) !== dirname(path);

/** Copies of files. They are encrypted, because a project's files hold secrets and a copy must be exact. */
export class Blobs {
  readonly #database: Database;
  readonly #key: Buffer;
  /** Copies made with a key that has since been lost are made again. */
  readonly #keyName: string;
  readonly #touch: Statement;
  readonly #insert: Statement;
  readonly #select: Statement<[string, string], Buffer>;

  constructor(database: Database, key: Buffer) {
    this.#database = database;
    this.#key = key;
    this.#keyName = createHash('sha256').update(key).digest('hex').slice(0, 8);
    this.#touch = database.prepare('UPDATE blobs SET used_at = ? WHERE hash = ? AND key = ?');
    this.#insert = database.prepare('INSERT OR REPLACE INTO blobs VALUES (?, ?, ?, ?)');
    this.#select = database
      .prepare<[string, string], Buffer>('SELECT sealed FROM blobs WHERE hash = ? AND key = ?')
      .pluck();
  }

  together(work: () => void): void {
    this.#database.transaction(work).immediate();
  }

  put(bytes: Buffer): string {
    const hash = createHash('sha1').update(`blob ${bytes.length}\0`).update(bytes).digest('hex');
    if (!this.#renew(hash)) {
      const { iv, tag, ciphertext } = seal(this.#key, deflateRawSync(bytes, { level: 1 }));
      this.#insert.run(hash, this.#keyName, Date.now(), Buffer.concat([iv, tag, ciphertext]));
    }
    return hash;
  }

  /** Copies a file as it is now. Undefined for what undo does not cover, such as a very large file or a folder. */
  capture(path: string, stats = lookAt(path)): Version | null | undefined {
    if (!stats) return null;
    if (!(stats.isFile() || stats.isSymbolicLink()) || stats.size > LARGEST_FILE) return undefined;
    let bytes: Buffer;
    try {
      bytes = stats.isFile() ? readFileSync(path) : readlinkSync(path, 'buffer');
    } catch {
      return undefined;
    }
    return { hash: this.put(bytes), mode: stats.mode, size: bytes.length };
  }

  /** Copies those that only the project's repository has, in case it is thrown away. */
  async keep(hashes: string[], root: string): Promise<void> {
    const borrowed = await gitBlobs(
      root,
      hashes.filter((hash) => !this.#renew(hash)),
    );
    if (borrowed.size) this.together(() => borrowed.forEach(this.put, this));
  }

  #renew(hash: string): boolean {
    return this.#touch.run(Date.now(), hash, this.#keyName).changes > 0;
  }

  /** Those that can be had, from the copies or else from the project's repository. */
  async get(hashes: string[], root: string): Promise<Map<string, Buffer>> {
    const found = new Map<string, Buffer>();
    for (const hash of new Set(hashes)) {
      const sealed = this.#select.get(hash, this.#keyName);
      if (!sealed) continue;
      const [iv, tag] = [sealed.subarray(0, IV_BYTES), sealed.subarray(IV_BYTES, IV_BYTES + TAG_BYTES)];
      found.set(
        hash,
        inflateRawSync(unseal(this.#key, { iv, tag, ciphertext: sealed.subarray(IV_BYTES + TAG_BYTES) })),
      );
    }
    const borrowed = [...new Set(hashes)].filter((hash) => !found.has(hash));
    return new Map([...found, ...(await gitBlobs(root, borrowed))]);
  }
}
