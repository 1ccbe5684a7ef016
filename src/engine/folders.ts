import { lstatSync, readdirSync, readlinkSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join, relative } from 'node:path';

const MOST_LINKS = 40;

/** Whether `path` is `folder` or lies under it. Both are absolute, with their links followed. */
export function isInside(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder.endsWith('/') ? folder : `${folder}/`);
}

/** Where a read or write of the path would land, even if its end, or a link's target, does not exist yet. */
export function realPath(path: string, links = 0): string {
  try {
    return realpathSync.native(path);
  } catch {
    if (path === dirname(path)) return path;
  }
  const landing = join(realPath(dirname(path), links), basename(path));
  try {
    if (links === MOST_LINKS || !lstatSync(landing).isSymbolicLink()) return landing;
    const target = readlinkSync(landing);
    return realPath(isAbsolute(target) ? target : `${dirname(landing)}/${target}`, links + 1);
  } catch {
    return landing;
  }
}

/** A path, and the links in it if it is a folder. A dotfile manager keeps the real files somewhere else. */
export function withLinks(path: string): string[] {
  try {
    const links = readdirSync(path, { withFileTypes: true }).filter((entry) => entry.isSymbolicLink());
    return [path, ...links.map(({ name }) => join(path, name))];
  } catch {
    return [path];
  }
}

/** A home folder, or one above it, is nobody's project: it is too big to copy and too precious to clear. */
export const holdsHome = (folder: string): boolean => isInside(realPath(homedir()), folder);

export const expandHome = (path: string): string => path.replace(/^~(?=\/|$)/, homedir());

/** A path as a person would name it from `root`. */
export function shortPath(path: string, root: string): string {
  if (path !== root && isInside(path, root)) return relative(root, path);
  const home = realPath(homedir());
  return home !== '/' && isInside(path, home) ? `~${path.slice(home.length)}` : path;
}
