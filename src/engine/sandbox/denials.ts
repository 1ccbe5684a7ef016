import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { expandHome, realPath } from '../folders.ts';

const REFUSED = /read-only file system|\bEROFS\b|operation not permitted/i;
const PATH = /['"‘`]([^'"‘’`\n]+)['"’`]|(?:^|[\s:])((?:\.\.|~)?\/[^\s:'"]+)|(?<=\s)([\w.][^\s:'"]*)(?=: )/g;
const MOST_LINES = 20;

/** The paths in a command's complaints about writing. The system tells only the command, so this is all there is. */
export function refusedPaths(output: string, cwd: string): string[] {
  const lines = output.split('\n').filter((line) => REFUSED.test(line));
  return lines.slice(-MOST_LINES).flatMap((line) => {
    // The program's own name comes first, and where two paths are named, the second is the one written.
    const [, quoted, absolute, relative] = [...line.replace(/^\S+: /, ': ').matchAll(PATH)].at(-1) ?? [];
    const path = quoted ?? absolute ?? relative;
    return path ? realPath(resolve(cwd, expandHome(path))) : [];
  });
}

/** What has to be opened for a path to be written: itself, or the folder that it would be made in. */
export const nearestExisting = (path: string): string => (existsSync(path) ? path : nearestExisting(dirname(path)));
