import { chmodSync, existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { realPath } from '../folders.ts';
import { withClaim } from '../lock.ts';
import { VAULT_FOLDER } from '../paths.ts';
import { parseKey, provideKey, readKey, seal, unseal } from './cipher.ts';

export const KEY_VARIABLE = 'CUSTOM_PI_VAULT_KEY';

const SCHEME = 'local_encrypted_v1';

interface Entry {
  scheme: string;
  iv: string;
  tag: string;
  ciphertext: string;
}

interface VaultFile {
  version: number;
  entries: Record<string, Entry>;
}

const isRecord = (value: unknown): boolean => typeof value === 'object' && value !== null && !Array.isArray(value);

function opened(key: Buffer, entry: Entry): string | undefined {
  try {
    const bytes = (field: keyof Entry): Buffer => Buffer.from(entry[field], 'base64');
    return unseal(key, { iv: bytes('iv'), tag: bytes('tag'), ciphertext: bytes('ciphertext') }).toString();
  } catch {
    return undefined;
  }
}

function sealed(key: Buffer, value: string): Entry {
  const { iv, tag, ciphertext } = seal(key, Buffer.from(value));
  const text = (bytes: Buffer): string => bytes.toString('base64');
  return { scheme: SCHEME, iv: text(iv), tag: text(tag), ciphertext: text(ciphertext) };
}

/** The secrets in `.vault/vault.json`. Whatever cannot be read whole is an error, and is never written over. */
export class Vault {
  readonly path: string;
  readonly keyPath: string;
  readonly #agentDir: string;

  constructor(agentDir: string) {
    this.#agentDir = agentDir;
    this.path = join(agentDir, VAULT_FOLDER, 'vault.json');
    this.keyPath = join(agentDir, VAULT_FOLDER, 'master.key');
  }

  /** The key in use, if there is one yet. */
  key(): Buffer | undefined {
    const given = process.env[KEY_VARIABLE];
    if (given) return parseKey(given, KEY_VARIABLE);
    return existsSync(this.keyPath) ? readKey(this.keyPath) : undefined;
  }

  read(): Map<string, string> {
    return this.#open(this.#load());
  }

  /** The secrets that open, even if others are damaged. */
  salvage(): [string, string][] {
    const [key, { entries }] = [this.key(), this.#load()];
    return Object.entries(entries).map(([name, entry]) => [name, (key && opened(key, entry)) ?? '']);
  }

  get(name: string): string {
    const secrets = this.read();
    const value = secrets.get(name);
    if (value !== undefined) return value;
    const alike = [...secrets.keys()].find((known) => known.toLowerCase() === name.toLowerCase());
    throw new Error(`The vault has no secret named ${name}.${alike ? ` It has ${alike}.` : ''}`);
  }

  /** Changes the secrets as they are at that moment, so that two writers lose nothing. */
  update<Result>(change: (secrets: Map<string, string>) => Result): Promise<Result> {
    return withClaim(this.#agentDir, this.path, () => {
      const file = this.#load();
      const before = this.#open(file);
      const secrets = new Map(before);
      const result = change(secrets);
      const key = this.key() ?? provideKey(this.keyPath);
      const entries = Array.from(secrets, ([name, value]) => [
        name,
        before.get(name) === value ? file.entries[name] : sealed(key, value),
      ]);
      this.#save({ ...file, entries: Object.fromEntries(entries) });
      return result;
    });
  }

  #fault(problem: string): Error {
    return new Error(`${this.path} ${problem} It was left untouched.`);
  }

  #load(): VaultFile {
    if (!existsSync(this.path)) return { version: 1, entries: {} };
    const text = new TextDecoder().decode(readFileSync(this.path));
    let file: VaultFile;
    try {
      file = JSON.parse(text);
    } catch {
      throw this.#fault('is damaged: it is not JSON. Restore it from a backup.');
    }
    if (file?.version > 1) throw this.#fault(`has format ${file.version}, and this version reads format 1.`);
    if (file?.version !== 1 || !isRecord(file.entries)) throw this.#fault('is damaged: it has no version or entries.');
    return file;
  }

  #open({ entries }: VaultFile): Map<string, string> {
    const names = Object.keys(entries);
    if (names.length === 0) return new Map();
    const key = this.key();
    if (!key) throw this.#fault(`needs its key. Put back ${this.keyPath}, or set ${KEY_VARIABLE}.`);
    const values = Object.values(entries).map((entry) => (entry?.scheme === SCHEME ? opened(key, entry) : undefined));
    const closed = names.filter((_, index) => values[index] === undefined);
    if (closed.length === names.length) {
      const source = process.env[KEY_VARIABLE] ? KEY_VARIABLE : this.keyPath;
      throw this.#fault(`does not open with the key in ${source}: the key is wrong, or the file is damaged.`);
    }
    if (closed.length) throw this.#fault(`is damaged: ${closed.join(', ')} cannot be read.`);
    return new Map(names.map((name, index) => [name, values[index] as string]));
  }

  #save(file: VaultFile): void {
    const folder = join(this.#agentDir, VAULT_FOLDER);
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    chmodSync(folder, 0o700);
    const target = realPath(this.path);
    const draft = `${target}.${process.pid}.tmp`;
    try {
      writeFileSync(draft, `${JSON.stringify(file, null, 2)}\n`, { mode: 0o600, flush: true });
      renameSync(draft, target);
    } finally {
      rmSync(draft, { force: true });
    }
  }
}
