import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { holdsHome, realPath } from './folders.ts';
import { IgnoreRules } from './ignore-rules.ts';

/** The top of the git checkout that a folder is part of, or else the folder itself. One that git ignores is no part. */
export function projectRoot(cwd: string): string {
  const start = realPath(resolve(cwd));
  for (let folder = start; !holdsHome(folder); folder = dirname(folder)) {
    if (existsSync(join(folder, '.git'))) return new IgnoreRules(folder).ignoredPart(start, true) ? start : folder;
  }
  return start;
}
