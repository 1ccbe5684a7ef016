import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';

function linkIn(file: string): string {
  const target = readFileSync(file, 'utf8').trim();
  return realpathSync(resolve(dirname(file), target.replace(/^gitdir: /, '')));
}

/** For a folder in a linked git worktree: the worktree's root, the same folder in the main checkout, and its `.git`. */
export function worktreeOf(cwd: string): { root: string; inMain: string; commonDir: string } | undefined {
  try {
    const folder = realpathSync(cwd);
    let root = folder;
    while (!existsSync(join(root, '.git')) && root !== dirname(root)) root = dirname(root);
    const gitDir = linkIn(join(root, '.git'));
    const commonDir = dirname(dirname(gitDir));
    // Anybody can write a `.git` file. Only the repository itself can list the folder as its worktree.
    const listed = basename(dirname(gitDir)) === 'worktrees' && linkIn(join(gitDir, 'gitdir')) === join(root, '.git');
    if (!listed || basename(commonDir) !== '.git') return undefined;
    return { root, commonDir, inMain: join(dirname(commonDir), relative(root, folder)) };
  } catch {
    return undefined; // No repository, or `.git` is a folder.
  }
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
