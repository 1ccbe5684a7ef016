import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';

const linkIn = (file: string): string =>
  realpathSync(
    resolve(
      dirname(file),
      readFileSync(file, 'utf8')
        .trim()
        .replace(/^gitdir: /, ''),
    ),
  );

/** For a folder in a linked git worktree: the same folder in the repository's main checkout. */
export function inMainWorktree(cwd: string): string | undefined {
  try {
    const folder = realpathSync(cwd);
    let root = folder;
    while (!existsSync(join(root, '.git')) && root !== dirname(root)) root = dirname(root);
    const gitDir = linkIn(join(root, '.git'));
    const commonDir = dirname(dirname(gitDir));
    // Anybody can write a `.git` file. Only the repository itself can list the folder as its worktree.
    const listed = basename(dirname(gitDir)) === 'worktrees' && linkIn(join(gitDir, 'gitdir')) === join(root, '.git');
    return listed && basename(commonDir) === '.git' ? join(dirname(commonDir), relative(root, folder)) : undefined;
  } catch {
    return undefined; // No repository, or `.git` is a folder.
  }
}
