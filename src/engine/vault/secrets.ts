import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../errors.ts';
import { Redactor } from './redactor.ts';
import { spellingsOf } from './sensitive.ts';
import { KEY_VARIABLE, type Vault } from './vault.ts';

const PROVIDER_VARIABLE =
  /_API_KEY$|_O?AUTH_TOKEN$|^(HF|GH|GITHUB|COPILOT_GITHUB|AWS_SESSION)_TOKEN$|^AWS_(SECRET_ACCESS_KEY|BEARER_TOKEN\w*)$/;
const LOGIN_FILES = ['auth.json', 'mcp-auth.json', 'models.json'];
const LOGIN_FIELD = /^(key|access|refresh|authorization)$|api[-_]?key$|(access|refresh|id)_?token$|secret$/i;
/** In Pi's files a key may be a command to run, or a variable's name. */
const INDIRECT = /^[!$]|^[A-Z]+(_[A-Z]+)+$/;

const RECENT_MS = 20;

function stampOf(path: string): string {
  try {
    const { ino, size, ctimeMs } = statSync(path, { throwIfNoEntry: false }) ?? {};
    return `${ino} ${size} ${ctimeMs}`;
  } catch {
    return '';
  }
}

/** Every value that must not be shown: the vault's and the providers' keys. One that was known is never forgotten. */
export class Secrets {
  readonly #vault: Vault;
  readonly #loginFiles: string[];
  readonly #warn: (message: string) => void;
  readonly #labels = new Map<string, string>();
  #stamp: string | undefined;
  #lookedAt = 0;
  #redactor: Redactor | undefined;

  constructor(vault: Vault, agentDir: string, warn: (message: string) => void) {
    [this.#vault, this.#warn] = [vault, warn];
    this.#loginFiles = LOGIN_FILES.map((name) => join(agentDir, name));
  }

  /** Up to date with the files, which another process may have changed. */
  fresh(): Redactor {
    this.#lookedAt = performance.now();
    const stamp = [this.#vault.path, this.#vault.keyPath, ...this.#loginFiles].map(stampOf).join();
    if (stamp !== this.#stamp) {
      this.#stamp = stamp;
      this.#load();
    }
    this.#redactor ??= new Redactor(this.#labels);
    return this.#redactor;
  }

  /** Without looking at the files again, for what runs many times in one call. */
  known(): Redactor {
    return this.#redactor ?? this.fresh();
  }

  /** For a stream, which may go on for days. */
  recent(): Redactor {
    return performance.now() - this.#lookedAt > RECENT_MS ? this.fresh() : this.known();
  }

  learn(name: string, value: string): void {
    for (const [index, spelling] of spellingsOf(name, value).entries()) {
      if (this.#labels.has(spelling)) continue;
      this.#labels.set(spelling, name.replace(/[^\w.-]/g, '_') + (index ? `:${index}` : ''));
      this.#redactor = undefined;
    }
  }

  /** What a placeholder may stand for. After a secret has been changed, that is more than one value. */
  valuesOf(label: string): string[] {
    this.fresh();
    return [...this.#labels].filter(([, known]) => known === label).map(([value]) => value);
  }

  #load(): void {
    try {
      this.learn(KEY_VARIABLE, this.#vault.key()?.toString('hex') ?? '');
      for (const [name, value] of this.#vault.salvage()) this.learn(name, value);
      this.#vault.read();
    } catch (error) {
      this.#warn(`${messageOf(error)} A secret that cannot be read cannot be redacted.`);
    }
    for (const [name, value = ''] of Object.entries(process.env))
      if (PROVIDER_VARIABLE.test(name)) this.learn(name, value);
    for (const path of this.#loginFiles) this.#loadLogins(path);
  }

  #loadLogins(path: string): void {
    let text: string;
    try {
      text = readFileSync(path, 'utf8');
    } catch {
      return; // There is none, or Pi reports it.
    }
    // Not parsed: Pi allows comments here, and a file with a mistake in it still holds keys.
    for (const [, field = '', value = ''] of text.matchAll(/"([\w-]+)"\s*:\s*"(?:Bearer )?([^"\\]+)"/g)) {
      if (LOGIN_FIELD.test(field) && !INDIRECT.test(value)) this.learn('PROVIDER_KEY', value);
    }
  }
}
