import { homedir } from 'node:os';
import type { SyntaxNode } from 'unbash';
import type { Call, Inquiry } from './inquiry.ts';
import { names } from './table.ts';
import { anchored } from './targets.ts';
import { fresh, oneOf, unknown } from './unknown.ts';

const FRESH = names('$ ! ? # - RANDOM SRANDOM BASHPID PPID SECONDS EPOCHSECONDS LINENO UID EUID HOSTNAME OSTYPE');
const UNFORESEEN = names('_ REPLY OPTARG BASH_REMATCH PIPESTATUS MAPFILE');
const SECRET_NAME = /KEY|TOKEN|SECRET|PASS|CREDENTIAL/i;
const URL_WITH_PASSWORD = /:\/\/[^/@:]*:[^/@]+@/;
/** With one of these changed, a program that only reads may run something else. */
const STEERS_PROGRAMS = /^(PATH|ENV|BASH_ENV|HOME|NODE_OPTIONS|(LD|DYLD|GIT|XDG|RIPGREP)_\w+|LESS\w+|\w*PAGER)$/;

/** What one shell process would know at a point in the command. */
export class Shell {
  readonly inquiry: Inquiry;
  cwd: string;
  /** Every variable is an array. An empty one is unset, and `@` holds the arguments. */
  variables: Map<string, string[]> = new Map();
  exported: Set<string> = new Set();
  functions: Map<string, SyntaxNode> = new Map();
  /** The functions that are running. */
  callers: readonly string[] = [];
  pushed: readonly string[] = [];
  /** Where the shell still is after this statement, when a `cd` in it is bound to fail. */
  staysIn: string | undefined;
  /** Whether code that was not read may have set variables. */
  hasSourced = false;
  /** The file whose existence the last command tested. */
  tested: { path: string; negated: boolean } | undefined;
  /** This branch only runs if these are missing, as in `[ -f .env ] || cp .env.example .env`. */
  missing: readonly string[] = [];

  constructor(inquiry: Inquiry) {
    this.inquiry = inquiry;
    this.cwd = inquiry.where.cwd;
  }

  get home(): string {
    return this.get('HOME')[0] ?? homedir();
  }

  get(name: string): string[] {
    if (name === 'PWD') return [this.cwd];
    if (/^[1-9]\d*$/.test(name)) return this.get('@').slice(Number(name) - 1, Number(name));
    if (name === '@' || name === '*') return this.variables.get('@') ?? [];
    const own = this.variables.get(name === 'BASH_SOURCE' ? '0' : name);
    if (own) return own;
    if (FRESH.has(name)) return [fresh(`$${name}`)];
    const { env } = this.inquiry.where;
    const value = Object.hasOwn(env, name) ? env[name] : undefined;
    if (UNFORESEEN.has(name) || (value === undefined && this.hasSourced)) return [unknown(`$${name}`)];
    if (value === undefined) return [];
    // Steps are shown, stored and told to the model, so they must not spell out a secret.
    const isSecret = (SECRET_NAME.test(name) && value[0] !== '/') || URL_WITH_PASSWORD.test(value);
    return [isSecret ? unknown(`$${name}`) : value];
  }

  set(name: string, values: string[], exported = false): void {
    this.variables.set(name, values);
    if (exported) this.exported.add(name);
    if (STEERS_PROGRAMS.test(name) && values[0] !== 'cat') this.inquiry.readsOnly = false;
  }

  /** A word as an absolute path, which may still hold unknowns. */
  locate(word: string): string {
    return oneOf(word, anchored(word.replace(/^\.\/(?=.)/, ''), this.cwd));
  }

  call(program: string, args: string[], input?: string): Call {
    return { program, args, input, cwd: this.cwd, where: this.inquiry.where };
  }

  subshell(): Shell {
    this.inquiry.spendText(16 * (this.variables.size + this.functions.size));
    return Object.assign(new Shell(this.inquiry), this, {
      variables: new Map(this.variables),
      exported: new Set(this.exported),
      functions: new Map(this.functions),
    });
  }

  /** A new shell program, which only inherits what is exported. */
  child([name = 'sh', ...args]: string[]): Shell {
    const child = this.subshell();
    for (const key of this.variables.keys()) {
      if (!this.exported.has(key) && !(key in this.inquiry.where.env)) child.variables.delete(key);
    }
    child.variables.set('0', [name]).set('@', args);
    return child;
  }

  /** Goes on from whichever of the branches was taken. */
  merge(branches: Shell[]): void {
    const cwds = branches.map(({ cwd }) => cwd);
    for (const name of new Set(branches.flatMap(({ variables }) => [...variables.keys()]))) {
      const values = branches.map((branch) => branch.get(name));
      if (values.every((value) => value === values[0])) this.variables.set(name, values[0] ?? []);
      else if (values.some((value) => value.length > 1)) this.variables.set(name, [...new Set(values.flat())]);
      else {
        const firsts = values.map(([first = '']) => first);
        this.variables.set(name, [oneOf(`$${name}`, firsts)]);
      }
    }
    this.cwd = oneOf('$PWD', cwds);
    for (const branch of branches) {
      for (const name of branch.exported) this.exported.add(name);
      for (const [name, body] of branch.functions) this.functions.set(name, body);
      this.hasSourced ||= branch.hasSourced;
    }
  }
}
