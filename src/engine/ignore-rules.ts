import { readFileSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { attempt } from './errors.ts';
import { expandHome } from './folders.ts';
import { entryAt, globSource } from './gate/shell/glob.ts';
import { NEVER_COVERED } from './undo/limits.ts';

interface Rule {
  /** Matched against the path from `folder`. */
  pattern: RegExp;
  folder: string;
  negated: boolean;
  foldersOnly: boolean;
}

const read = (path: string): string =>
  attempt(() =>
    statSync(path, { throwIfNoEntry: false })?.isFile() ? new TextDecoder().decode(readFileSync(path)) : '',
  ) ?? '';

function rulesIn(text: string, folder: string): Rule[] {
  return text
    .split('\n')
    .map((line) => line.trimEnd())
    .filter((line) => line && line[0] !== '#')
    .map((line) => {
      const glob = line.replace(/^!|\/$/g, '');
      const source = `${glob.includes('/') ? '^' : '(?:^|/)'}${globSource(glob.replace(/^\//, ''), true)}$`;
      return { pattern: new RegExp(source), folder, negated: line[0] === '!', foldersOnly: line.endsWith('/') };
    });
}

/** The patterns that hold for the whole project, besides its .gitignore files. */
function standingPatterns(root: string): string {
  const dotGit = join(root, '.git');
  if (!entryAt(dotGit)) return '';
  const worktree = /^gitdir: (.*)/.exec(read(dotGit))?.[1];
  const common = worktree ? resolve(root, worktree, read(resolve(root, worktree, 'commondir')).trim()) : dotGit;
  const user = join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'git');
  const config = [join(common, 'config'), join(homedir(), '.gitconfig'), join(user, 'config')].map(read).join('\n');
  const named = /^\s*excludesfile\s*=\s*"?([^"\n]+)/im.exec(config)?.[1];
  return `${read(named ? expandHome(named.trim()) : join(user, 'ignore'))}\n${read(join(common, 'info', 'exclude'))}`;
}

/** Git's ignore rules, read here because asking git would cost every edit a child process. */
export class IgnoreRules {
  readonly #root: string;
  readonly #byFolder = new Map<string, Rule[]>();

  constructor(root: string) {
    this.#root = root;
  }

  /** The outermost ignored one of a path in the project and its folders. */
  ignoredPart(path: string, isFolder: boolean): string | undefined {
    if (path === this.#root) return undefined;
    return this.ignoredPart(dirname(path), true) ?? (this.matches(path, isFolder) ? path : undefined);
  }

  /** Whether the rules name the path itself, whatever they say of its folders. */
  matches(path: string, isFolder: boolean): boolean {
    const decisive = this.#rulesOf(dirname(path)).findLast(
      ({ pattern, folder, foldersOnly }) => (isFolder || !foldersOnly) && pattern.test(path.slice(folder.length + 1)),
    );
    return decisive?.negated === false;
  }

  #rulesOf(folder: string): Rule[] {
    const known = this.#byFolder.get(folder);
    if (known) return known;
    const isTop = folder === this.#root;
    const outer = isTop
      ? rulesIn([...NEVER_COVERED, standingPatterns(this.#root)].join('\n'), folder)
      : this.#rulesOf(dirname(folder));
    const rules = [...outer, ...rulesIn(read(join(folder, '.gitignore')), folder)];
    this.#byFolder.set(folder, rules);
    return rules;
  }
}
