import { basename, dirname } from 'node:path';
import { projectRoot } from '../project-root.ts';
import { repositoryOf } from '../worktree.ts';
import type { Place } from './types.ts';

/** Whose memories a folder has. All worktrees of a repository are one project. */
export function placeOf(cwd: string): Place {
  const root = projectRoot(cwd);
  const linked = repositoryOf(root);
  if (linked?.root !== root) return { project: root, root };
  return { project: basename(linked.commonDir) === '.git' ? dirname(linked.commonDir) : linked.commonDir, root };
}
