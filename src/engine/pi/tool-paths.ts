import { existsSync } from 'node:fs';
import { readCandidates, resolveToCwd } from '@pi/core/tools/path-utils.js';

/** The file that one of Pi's tools will use. `read` and `edit` try other spellings of a name that is not there. */
export function pathMeantBy(tool: string, spelled: string, cwd: string): string {
  const candidates = tool === 'write' ? [] : readCandidates(spelled, cwd).map(({ absolutePath }) => absolutePath);
  return candidates.find((path) => existsSync(path)) ?? resolveToCwd(spelled, cwd);
}
