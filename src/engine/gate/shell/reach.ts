import { basename } from 'node:path';
import { attempt } from '../../errors.ts';
import { isInside, realPath, shortPath } from '../../folders.ts';
import { type Guarded, reachedBy } from '../guarded.ts';
import { LONGEST_PATH } from './bounds.ts';
import { readArchiving, readCopy } from './changes.ts';
import { entryAt } from './glob.ts';
import type { Call } from './inquiry.ts';
import { type Change, isRecursive } from './loss.ts';
import { Options } from './options.ts';
import { readSearch, SEARCHERS } from './search.ts';
import type { Shell } from './state.ts';
import { names, table } from './table.ts';
import { pathsOf, targetsOf } from './targets.ts';
import { leadingUnknown, shown } from './unknown.ts';

/** They use a path as a name or as text, and never open the file. */
const NAMES_ONLY =
  names(`ls stat test [ find fd tree du df echo printf cd pushd dirname basename realpath readlink which
  type export declare local readonly typeset unset set mkdir ssh-add true : lsof`);

/** Options whose value is text, or a key that the program uses without showing it. */
const NOT_OPENED = table({
  git: '-m --message --grep -S -G -e -c',
  gh: '-t -b --title --body --notes',
  'ssh scp sftp ssh-copy-id': '-i -F -o',
  rsync: '-e --rsh --exclude',
  tar: '--exclude',
});

function note(path: string, file: Guarded, { inquiry }: Shell): void {
  const risk = `It reaches for ${file.what}, at ${shortPath(path, inquiry.where.root)}.`;
  inquiry.add({ text: `reach ${path}`, risk, guarded: file }, true);
}

/** Adds a step for each guarded file that the word names or, with `recursive`, holds. */
export function noteReach(word: string, shell: Shell, recursive = false, guarded = shell.inquiry.where.guarded): void {
  if (guarded.length === 0 || shown(word).length > LONGEST_PATH) return;
  // Reading a great many files is no reason to ask, so a pattern that is past its bound is let through.
  for (const target of attempt(() => targetsOf(word, shell.cwd)) ?? []) {
    if (target.type === 'unknown') continue;
    const isListed = target.type === 'listed';
    const paths = isListed
      ? target.listing.starts.flatMap((start) => pathsOf(start, target.listing.cwd))
      : target.paths;
    shell.inquiry.spendText(32 * paths.length);
    for (const path of paths.map((one) => realPath(one))) {
      if (!guarded.some((file) => isInside(path, file.path) || isInside(file.path, path))) continue;
      for (const file of guarded.filter((one) => reachedBy(path, [one], recursive || isListed))) {
        if (isInside(path, file.path)) note(path, file, shell);
        else if (entryAt(file.path)) note(file.path, file, shell);
      }
    }
  }
}

const fromHome = (path: string, shell: Shell): string => path.replace(/^~(?=\/|$)/, () => shell.home);

/** Paths that are spelled out in another language's code. */
export function noteCodeReach(code: string, shell: Shell): void {
  const telling = shell.inquiry.where.guarded.map(({ path }) => basename(path));
  const text = shown(code);
  if (!telling.some((name) => text.includes(name))) return;
  for (const spelled of new Set(text.match(/[\w~$./{}@+-]+/g))) {
    if (!telling.some((name) => spelled.includes(name))) continue;
    shell.inquiry.spendWords();
    const path = spelled.replace(/^\$\{?(?:process\.env\.|ENV\{)?(\w+)\}?/, (_, name) => shell.get(name)[0] ?? '');
    noteReach(fromHome(path, shell), shell);
    // Code often joins the rest of a path to a folder that it looks up.
    const rest = path.replace(/^.*\}/, '');
    if (/\bHOME\b|home(dir)?\b/i.test(text)) noteReach(`${shell.home}/${rest}`, shell);
    const [agentDir] = text.includes('PI_CODING_AGENT_DIR') ? shell.get('PI_CODING_AGENT_DIR') : [];
    if (agentDir) noteReach(`${agentDir}/${rest}`, shell);
  }
}

export function noteChangesReach(changes: Change[], shell: Shell): void {
  // A search may pass over the project's own settings, but removing their folder may not.
  const all = shell.inquiry.where.guarded.map((file) => ({ ...file, inProject: false }));
  for (const change of changes) {
    const removes = isRecursive(change) && change.action !== 'permit' && !leadingUnknown(change.word)?.listing;
    noteReach(change.word, shell, isRecursive(change), removes ? all : undefined);
  }
}

const copied = (call: Call): string[] =>
  readCopy(call).options.has('-r -R -a --recursive --archive') ? readCopy(call).sources : [];

/** The arguments under which a program reads every file. */
const READS_TREES = table<(call: Call) => string[]>({
  'cp rsync scp': copied,
  'zip 7z 7za ditto': ({ args }) => new Options(args, '-x').operands,
  diff: ({ args }) => new Options(args).operands,
  'tar bsdtar'(call) {
    const options = readArchiving(call);
    const folder = options?.value('-C --directory');
    return options?.operands.map((path) => (folder && path[0] !== '/' ? `${folder}/${path}` : path)) ?? [];
  },
});

export function noteReachOfCall(call: Call, shell: Shell): void {
  const { program, args } = call;
  if (NAMES_ONLY.has(program)) return;
  if (SEARCHERS.has(program)) {
    const { options, scripts, paths, recursive } = readSearch(call);
    for (const path of [...paths, ...options.values('-f --file --from-file')]) noteReach(path, shell, recursive);
    if (program.endsWith('awk'))
      noteCodeReach(scripts.filter((script) => /getline|system/.test(script)).join('\n'), shell);
    return;
  }
  const texts = NOT_OPENED.get(program) ?? '';
  const skipped = new Set(new Options(args, texts).values(texts));
  if (program === 'git' && args[0] === 'grep' && skipped.size === 0) skipped.add(new Options(args).operands[1] ?? '');
  for (const arg of args) {
    if (skipped.has(arg) || skipped.has(arg.replace(/^--[\w-]+=/, ''))) continue;
    // A path may be part of an argument: `--key=PATH`, `-fPATH`, `@PATH`, `PATH:/mount`, `file://PATH`.
    const parts = /\s/.test(arg) || /^https?:/.test(arg) ? [] : arg.replace(/^-[a-z](?=[/~])/i, '').split(/[=@:,]/, 8);
    for (const part of new Set([arg, ...parts])) if (part[0] !== '-') noteReach(fromHome(part, shell), shell);
  }
  if (/^(sqlite3?|duckdb|psql)$/.test(program)) noteCodeReach([...args, call.input].join('\n'), shell);
  for (const tree of READS_TREES.get(program)?.(call) ?? []) noteReach(tree, shell, true);
}
