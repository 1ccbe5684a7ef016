import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';

function linkIn(file: string): string {
  const target = readFileSync(file, 'utf8').trim();
  return realpathSync(resolve(dirname(file), target.replace(/^gitdir: /, '')));
}

/** For a folder in a linked git worktree: the worktree's root, and the repository's own folder, which may be bare. */
export function repositoryOf(cwd: string): { root: string; commonDir: string } | undefined {
  try {
    let root = realpathSync(cwd);
    while (!existsSync(join(root, '.git')) && root !== dirname(root)) root = dirname(root);
    const gitDir = linkIn(join(root, '.git'));
    const commonDir = dirname(dirname(gitDir));
    // Anybody can write a `.git` file. Only the repository itself can list the folder as its worktree.
    const listed = basename(dirname(gitDir)) === 'worktrees' && linkIn(join(gitDir, 'gitdir')) === join(root, '.git');
    return listed ? { root, commonDir } : undefined;
  } catch {
    return undefined; // No repository, or `.git` is a folder.
  }
}

/** The same where the repository has a main checkout, with that folder's place in it. */
export function worktreeOf(cwd: string): { root: string; inMain: string; commonDir: string } | undefined {
  const linked = repositoryOf(cwd);
  if (!linked || basename(linked.commonDir) !== '.git') return undefined;
  return { ...linked, inMain: join(dirname(linked.commonDir), relative(linked.root, realpathSync(cwd))) };
}

/** The trust answer for a folder. A worktree's own comes first, then its repository's, then a parent folder's. */
export function inheritedTrust<Entry extends { path: string }>(
  cwd: string,
  nearest: (folder: string) => Entry | null,
): Entry | null {
  const [own, worktree] = [nearest(cwd), worktreeOf(cwd)];
  if (!worktree || (own && own.path.length >= worktree.root.length)) return own;
  return nearest(worktree.inMain) ?? own;
}
