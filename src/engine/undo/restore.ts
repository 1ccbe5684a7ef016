import { chmodSync, mkdirSync, mkdtempSync, rmdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { isInside } from '../folders.ts';
import { type Blobs, isBehindLink, isLink, lookAt } from './blobs.ts';
import { git } from './git.ts';
import { CLOCK_SLACK_MS } from './listing.ts';
import { type Change, type FilePlan, isSame, type Version } from './types.ts';

/** One file's changes, with each run of them that nobody came between as one. */
export function joined(changes: Change[]): Change[] {
  const runs: Change[] = [];
  for (const change of changes) {
    const last = runs.at(-1);
    if (last && isSame(last.after, change.before))
      Object.assign(last, { after: change.after, doubt: last.doubt && change.doubt });
    else runs.push({ ...change });
  }
  return runs.filter(({ before, after }) => !isSame(before, after));
}

/** The file as it is now, less the change from `before` to `after`. Undefined if later edits touch the same lines. */
async function merged(
  versions: [now: Version, after: Version, before: Version],
  blobs: Blobs,
  root: string,
): Promise<Version | undefined> {
  const [now, after, before] = versions;
  const mode = after.mode === before.mode ? now.mode : before.mode;
  if (versions.some(isLink)) return undefined;
  if (now.hash === after.hash) return { ...before, mode };
  const contents = await blobs.get(
    versions.map(({ hash }) => hash),
    root,
  );
  const folder = mkdtempSync(join(tmpdir(), 'custom-pi-merge-'));
  try {
    for (const [index, { hash }] of versions.entries())
      writeFileSync(join(folder, `${index}`), contents.get(hash) as Buffer);
    const bytes = await git(folder, ['merge-file', '--stdout', '0', '1', '2']);
    return { hash: blobs.put(bytes), mode, size: bytes.length };
  } catch {
    return undefined;
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

async function planFile(path: string, changes: Change[], blobs: Blobs, root: string): Promise<FilePlan | undefined> {
  const runs = joined(changes);
  if (!runs[0]) return undefined;
  const stats = isBehindLink(path) ? undefined : lookAt(path);
  // A folder in the way is emptied by the same undo, or else the write fails and says so.
  const now = !stats || stats.isDirectory() ? null : blobs.capture(path, stats);
  const doubt = runs.find((run) => run.doubt)?.doubt ?? '';
  const conflict: FilePlan = { path, outcome: 'conflict', now: now ?? null, next: runs[0].before, doubt };
  if (now === undefined) return conflict;
  let next = now;
  let isMerged = runs.length > 1;
  for (const { before, after } of runs.toReversed()) {
    if (isSame(next, after) || isSame(next, before)) {
      next = before;
      continue;
    }
    const both = next && after && before ? await merged([next, after, before], blobs, root) : undefined;
    if (!both) return conflict;
    [next, isMerged] = [both, true];
  }
  return isSame(now, next)
    ? undefined
    : { path, outcome: !next ? 'delete' : isMerged ? 'merge' : 'restore', now, next, doubt };
}

/** What taking the changes back would do to each file as it is now. It changes no file. */
export async function planReversal(changes: Change[], blobs: Blobs, root: string): Promise<FilePlan[]> {
  const plans: FilePlan[] = [];
  for (const [path, ofFile] of Map.groupBy(changes, (change) => change.path)) {
    const plan = await planFile(path, ofFile, blobs, root);
    if (plan) plans.push(plan);
  }
  return plans.sort((a, b) => (a.path < b.path ? -1 : 1));
}

const bornAt = (path: string): number => lookAt(path)?.birthtimeMs ?? 0;

function removeNewEmptyFolders(folder: string, root: string, since: number): void {
  const isNew = (path: string): boolean => bornAt(path) >= since - CLOCK_SLACK_MS && !isInside(process.cwd(), path);
  try {
    for (let empty = folder; empty !== root && isInside(empty, root) && isNew(empty); empty = dirname(empty))
      rmdirSync(empty);
  } catch {
    // The first that holds something ends it.
  }
}

/** `since` is when what is being taken back began. */
export function putBack({ path, now, next }: FilePlan, bytes: Buffer, root: string, since: number): void {
  if (isBehindLink(path)) throw new Error('one of its folders has become a link');
  // An old file in a new place was moved, and so may its folder have been, which then looks old too.
  const wasMoved = bornAt(path) < since - CLOCK_SLACK_MS;
  // A plain file is written in place, which keeps its owner. With a second name, that would change another file too.
  if (now && (!next || isLink(now) || isLink(next) || !(now.mode & 0o200) || lookAt(path)?.nlink !== 1)) rmSync(path);
  if (!next) {
    removeNewEmptyFolders(dirname(path), root, wasMoved ? 0 : since);
    return;
  }
  mkdirSync(dirname(path), { recursive: true });
  if (isLink(next)) {
    symlinkSync(bytes, path);
    return;
  }
  writeFileSync(path, bytes, { mode: next.mode });
  chmodSync(path, next.mode);
}
