import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { holdsHome, isInside, realPath } from '../../folders.ts';
import type { Where } from './inquiry.ts';

/** `home` is a project that holds the home folder, where undo covers nothing. */
export type Place = 'project' | 'home' | 'temporary' | 'device' | 'outside';

export const isDiscarded = (path: string): boolean => /^\/dev\/(null|zero|tty|std(in|out|err)|fd\/\d+)$/.test(path);

export const temporaryFolders = ({ env }: Where): string[] =>
  [...new Set([env.TMPDIR || tmpdir(), tmpdir(), '/tmp', '/var/tmp', '/dev/shm'])].map((folder) => realPath(folder));

function isTemporary(path: string, where: Where): boolean {
  const folders = temporaryFolders(where);
  if (folders.some((folder) => isInside(folder, path))) return false;
  const kept = [where.root, realPath(homedir())];
  return folders.some((folder) => {
    if (!isInside(path, folder)) return false;
    const top = join(folder, path.slice(folder.length + 1).split('/')[0] ?? '');
    return !kept.some((precious) => isInside(precious, top));
  });
}

/** `path` has its links followed. */
export function placeOf(path: string, where: Where): Place {
  const inRoot = isInside(path, where.root);
  if (inRoot && !holdsHome(where.root)) return 'project';
  if (isTemporary(path, where)) return 'temporary';
  if (/^\/dev\/(sd|hd|vd|xvd|nvme|mmcblk|r?disk|mapper|md|dm-|loop)/.test(path)) return 'device';
  return inRoot ? 'home' : 'outside';
}
