import { resolve } from 'node:path';
import { isInside, realPath, shortPath } from '../../folders.ts';
import { askGit } from './git-state.ts';
import { type Call, type Risk, risky, unknowable, type Where, type Work } from './inquiry.ts';
import { type Change, riskOfChanges } from './loss.ts';
import { Options } from './options.ts';
import { placeOf } from './places.ts';
import { table } from './table.ts';
import { anchored, pathsOf } from './targets.ts';
import { isKnown, oneOf, shown } from './unknown.ts';

export interface GitCall {
  verb: string;
  args: string[];
  /** After any `-C`. */
  cwd: string;
  /** The options before the verb. */
  globals: Options;
}

export function readGit(call: Call): GitCall {
  const globals = new Options(call.args, '-C -c --git-dir --work-tree --namespace', true);
  const [verb = '', ...args] = globals.operands;
  const cwd = globals.values('-C --work-tree').reduce((from, to) => oneOf(to, anchored(to, from)), call.cwd);
  return { verb, args, cwd, globals };
}

/** What becomes of the checkout's uncommitted changes. */
export function workAfter(call: Call, before: Work): Work {
  if (call.program !== 'git') return before;
  const { verb, args, cwd } = readGit(call);
  const options = new Options(args, '-m --message');
  if (cwd !== call.cwd) return before;
  const operands = options.operands.join(' ');
  if (verb === 'stash' && /^(pop|apply)/.test(operands)) return 'unsaved';
  if (verb === 'add' && (operands ? operands === '.' : options.has('-A -u --all --update'))) return 'staged';
  if (verb === 'stash' && /^(push|save .*|save)?$/.test(operands) && !options.has('-k -p --staged')) return 'saved';
  return verb === 'commit' && (before === 'staged' || options.has('-a --all')) ? 'saved' : before;
}

interface Checkout {
  options: Options;
  /** A real path. */
  cwd: string;
  /** Such as "this project". */
  name: string;
  where: Where;
  workIsSaved: boolean;
}

type Check = (checkout: Checkout) => Promise<Risk | undefined> | Risk | undefined;

async function overUnsavedWork(
  { cwd, name, where, workIsSaved }: Checkout,
  paths: string[] = [],
): Promise<Risk | undefined> {
  if (workIsSaved && isInside(cwd, where.root)) return undefined;
  const changed = await askGit(
    ['status', '--porcelain', '--untracked-files=no', '--', ...paths.map(shown)],
    cwd,
    where,
  );
  return changed ? risky(`It discards the uncommitted changes in ${name}.`) : undefined;
}

/** Undo covers restoring a few named files, but only in the project. */
function restoring(checkout: Checkout): Promise<Risk | undefined> | undefined {
  const { options, cwd, where } = checkout;
  const isWhole = (path: string): boolean =>
    /^(\.\/?|:\/|:\(top\)|(\.\/)?\*)$/.test(shown(path)) || isInside(where.root, resolve(cwd, path));
  const paths = placeOf(cwd, where) === 'project' ? options.operands.filter(isWhole) : options.operands;
  return paths.length ? overUnsavedWork(checkout, paths) : undefined;
}

async function clean({ options, cwd, where }: Checkout): Promise<Risk | undefined> {
  if (options.has('-n --dry-run')) return undefined;
  // Only options that are understood are passed on, so that nothing can cancel the dry run.
  const kinds = ['-d', '-x', '-X'].filter((flag) => options.has(flag));
  const nested = options.values('-f --force').length > 1 ? ['-ff'] : [];
  const spared = options.values('-e --exclude').map((pattern) => `--exclude=${shown(pattern)}`);
  const paths = options.operands.every(isKnown) ? options.operands : [];
  const said = await askGit(['clean', '--dry-run', ...kinds, ...nested, ...spared, '--', ...paths], cwd, where);
  const changes = [...said.matchAll(/^Would remove (.*?)\/?$/gm)].map(
    ([, path = '']): Change => ({
      word: path[0] === '"' ? JSON.parse(path).replace(/\/$/, '') : path,
      action: 'delete',
    }),
  );
  return riskOfChanges(changes, cwd, where);
}

async function branch({ options, cwd, name, where }: Checkout): Promise<Risk | undefined> {
  const isForced = options.has('-D') || (options.has('-d --delete') && options.has('-f --force'));
  if (!isForced || options.has('-r --remotes')) return undefined;
  if (!options.operands.every(isKnown)) return unknowable('It deletes branches that are only named when it runs.');
  const others = [...options.operands.map((one) => `--exclude=${one}`), '--branches', '--remotes', '--tags'];
  for (const doomed of options.operands) {
    if (await askGit(['rev-list', '-1', `refs/heads/${doomed}`, '--not', ...others, '--'], cwd, where)) {
      return risky(`It deletes the branch ${doomed} of ${name}, whose commits are on no other branch.`);
    }
  }
  return undefined;
}

function push({ options, name }: Checkout): Risk | undefined {
  if (options.has('-n --dry-run')) return undefined;
  const [remote = 'its remote', ...refs] = options.operands.map(shown);
  if (options.has('-f --force --force-with-lease --mirror') || refs.some((ref) => ref[0] === '+')) {
    return risky(`It force-pushes ${name} to ${remote}, which can overwrite commits there.`);
  }
  const deletes = options.has('-d --delete --prune') || refs.some((ref) => /^:./.test(ref));
  return deletes ? risky(`It deletes branches or tags of ${name} on ${remote}.`) : undefined;
}

const when =
  (applies: (options: Options) => boolean, does: string): Check =>
  ({ options, name }) =>
    applies(options) ? risky(`It ${does} ${name}.`) : undefined;

const CHECKS: Map<string, Check> = table<Check>({
  push,
  clean,
  branch,
  reset: (checkout) => (checkout.options.has('--hard') ? overUnsavedWork(checkout) : undefined),
  'checkout switch': (checkout) =>
    checkout.options.has('-f --force --discard-changes') ? overUnsavedWork(checkout) : restoring(checkout),
  restore: (checkout) =>
    checkout.options.has('-S --staged') && !checkout.options.has('-W --worktree') ? undefined : restoring(checkout),
  stash: when(({ operands }) => /^(drop|clear)$/.test(operands[0] ?? ''), 'throws away stashed work of'),
  reflog: when(
    ({ operands }) => /^(expire|delete|drop)$/.test(operands[0] ?? ''),
    'erases the record of earlier commits in',
  ),
  gc: when((options) => /^(now|all)$/.test(options.value('--prune') ?? ''), 'erases the unreachable commits of'),
  prune: when((options) => !options.has('-n --dry-run'), 'erases the unreachable commits of'),
  'filter-branch filter-repo': when((options) => !options.has('--analyze --dry-run'), 'rewrites the whole history of'),
  'update-ref': when((options) => options.has('-d'), 'deletes a ref, and its log, from'),
  worktree: when(
    (options) => options.operands[0] === 'remove' && options.has('-f --force'),
    'deletes, with any uncommitted work, a worktree of',
  ),
  submodule: when(
    (options) => options.operands[0] === 'deinit' && options.has('-f --force'),
    'deletes, with any uncommitted work, a submodule of',
  ),
});

export async function gitRisk(call: Call, workIsSaved: boolean): Promise<Risk | undefined> {
  if (call.program !== 'git') return undefined;
  const { verb, args, cwd: spelled, globals } = readGit(call);
  const { where } = call;
  if (globals.values('-c').some((setting) => setting.startsWith(`alias.${verb}=`)) || !isKnown(verb)) {
    return unknowable('Which git command it runs cannot be told beforehand.');
  }
  const check = CHECKS.get(verb);
  const options = new Options(args, '-e --exclude -o --push-option -b -B -s --source -m');
  if (!check || options.has('-h --help')) return undefined;
  const folders = pathsOf(spelled, call.cwd).map((folder) => realPath(folder));
  if (folders.length === 0) {
    const mayDiscard = verb === 'clean' || options.has('--hard -f --force -D') || options.operands.includes('.');
    if (mayDiscard) return unknowable('It discards work in a repository that is only known when it runs.');
    return check({ options, cwd: where.root, name: 'a repository', where, workIsSaved });
  }
  for (const cwd of folders) {
    if (verb !== 'push' && placeOf(cwd, where) === 'temporary') continue;
    const name = cwd === where.root ? 'this project' : shortPath(cwd, where.root);
    const risk = await check({ options, cwd, name, where, workIsSaved });
    if (risk) return risk;
  }
  return undefined;
}
