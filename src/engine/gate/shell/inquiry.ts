import type { SyntaxNode } from 'unbash';
import type { Guarded } from '../guarded.ts';
import type { Step } from '../step.ts';
import { allowance, CannotCheck, DEEPEST_NESTING, MOST_EXPANDED_TEXT, MOST_WORDS } from './bounds.ts';
import type { Shell } from './state.ts';
import { shown } from './unknown.ts';

export interface Where {
  cwd: string;
  /** The real path of the project's top. */
  root: string;
  env: NodeJS.ProcessEnv;
  guarded: readonly Guarded[];
}

export type Risk = Pick<Step, 'risk' | 'unknowable'>;

export const risky = (risk: string): Risk => ({ risk });
export const unknowable = (risk: string): Risk => ({ risk, unknowable: true });

/** A program with its expanded arguments. */
export interface Call {
  program: string;
  args: string[];
  /** What is piped or redirected into it. */
  input: string | undefined;
  cwd: string;
  where: Where;
}

export const textOf = (words: readonly string[]): string =>
  words
    .map(shown)
    .map((word) => (word === '' || /[\s'";&|]/.test(word) ? `'${word.replaceAll("'", "'\\''")}'` : word))
    .join(' ');

/** Follows syntax or source text, and returns what it would print. */
export type Follow = (code: SyntaxNode | string, shell: Shell, input?: string) => string;

/** What the line has done so far with any uncommitted changes, as in `git stash && git reset --hard`. */
export type Work = 'unsaved' | 'staged' | 'saved';

const TOO_BIG = 'It expands to too much to check.';

/** What has been found out about one command line. */
export class Inquiry {
  readonly line: string;
  readonly where: Where;
  readonly follow: Follow;
  /** Checks may wait for files or git, so they are made once the whole line has been followed. */
  readonly found: { step: Step; check?: () => Promise<Risk | undefined> }[] = [];
  /** What the line itself puts in files, by path, in case it goes on to run them. */
  readonly written: Map<string, string> = new Map();
  /** Traps, and functions that nothing has called yet. */
  readonly atExit: Map<unknown, () => void> = new Map();
  readonly spendWords: (count?: number) => void = allowance(MOST_WORDS, TOO_BIG);
  readonly spendText: (length: number) => void = allowance(MOST_EXPANDED_TEXT, TOO_BIG);
  readsOnly = true;
  work: Work = 'unsaved';
  #depth = 0;

  constructor(line: string, where: Where, follow: Follow) {
    [this.line, this.where, this.follow] = [line, where, follow];
  }

  add(step: Step, readsOnly: boolean, check?: () => Promise<Risk | undefined>): void {
    this.found.push({ step, check });
    this.readsOnly &&= readsOnly;
  }

  nested<T>(work: () => T): T {
    if (++this.#depth > DEEPEST_NESTING) throw new CannotCheck('It is nested too deeply to check.');
    const result = work();
    this.#depth--;
    return result;
  }
}
