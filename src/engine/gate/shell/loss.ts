import { readdirSync } from 'node:fs';
import { join, relative } from 'node:path';
import { attempt } from '../../errors.ts';
import { realPath, shortPath } from '../../folders.ts';
import { Coverage } from './coverage.ts';
import { entryAt } from './glob.ts';
import { type Risk, risky, unknowable, type Where } from './inquiry.ts';
import { isDiscarded, placeOf, temporaryFolders } from './places.ts';
import { GENERATED } from './rebuildable.ts';
import { entryPath, type Target, targetsOf } from './targets.ts';
import { isOpaque, type Listing, shown, unknownsIn } from './unknown.ts';

interface Action {
  verb: string;
  /** Whether it acts on a link itself rather than on what that points to. */
  onEntry?: boolean;
  /** Whether it takes in everything under a folder. */
  recursive?: boolean;
  /** Whether the content survives, so that it is harmless within the project. */
  keeps?: boolean;
}

const ACTIONS = {
  delete: { verb: 'deletes', onEntry: true, recursive: true },
  unlink: { verb: 'deletes', onEntry: true },
  empty: { verb: 'deletes files in', recursive: true },
  replace: { verb: 'overwrites', onEntry: true },
  overwrite: { verb: 'overwrites' },
  edit: { verb: 'rewrites' },
  append: { verb: 'changes', keeps: true },
  move: { verb: 'moves', onEntry: true, recursive: true, keeps: true },
  permit: { verb: 'changes the permissions of everything in', recursive: true, keeps: true },
} satisfies Record<string, Action>;

export interface Change {
  /** The argument that names the target. */
  word: string;
  action: keyof typeof ACTIONS;
  /** What is copied there. A folder only overwrites the files that it has too. */
  from?: string;
}

export const isRecursive = ({ action }: Change): boolean => 'recursive' in ACTIONS[action];

async function riskAt(spelled: string, change: Change, coverage: Coverage, where: Where): Promise<string | undefined> {
  const { verb, onEntry, recursive = false, keeps }: Action = ACTIONS[change.action];
  if (!onEntry && isDiscarded(spelled)) return undefined;
  const path = onEntry ? entryPath(spelled) : realPath(spelled);
  const [place, entry] = [placeOf(path, where), entryAt(path)];
  const says = (why: string): string => `It ${verb} ${shortPath(path, where.root)}, which ${why}.`;
  if (place === 'temporary') return undefined;
  if (place === 'device') return says('is a disk');
  if (change.from && entry?.isDirectory()) return riskOfMerging(change.from, path, change, coverage, where);
  if (place === 'outside' && verb === 'deletes') return says('is outside the project');
  if (!entry || !(recursive || entry.isFile() || entry.isSymbolicLink())) return undefined;
  if (place === 'outside') return says('is outside the project');
  const parts = relative(where.root, path).split('/');
  if (place === 'home') {
    return parts.some((name) => GENERATED.has(name)) ? undefined : says('undo does not cover in a home folder');
  }
  if (path === where.root && onEntry) return says('is the whole project');
  if (keeps && !(change.action === 'move' && parts.includes('.git'))) return undefined;
  const loss = await coverage.lossAt(path, recursive);
  if (!loss || loss.path === path) return loss && says(loss.why);
  return `It ${verb} ${shortPath(path, where.root)}, including ${shortPath(loss.path, where.root)}, which ${loss.why}.`;
}

async function riskOfMerging(
  from: string,
  folder: string,
  change: Change,
  coverage: Coverage,
  where: Where,
): Promise<string | undefined> {
  if (!from.endsWith('/') && !entryAt(from)?.isDirectory()) return undefined;
  for (const name of attempt(() => readdirSync(from).sort()) ?? []) {
    if (GENERATED.has(name)) continue;
    const risk = await riskAt(join(folder, name), { ...change, from: join(from, name) }, coverage, where);
    if (risk) return risk;
  }
  return undefined;
}

const unknownTarget = ({ word, action }: Change): Risk =>
  unknowable(
    `It ${ACTIONS[action].verb} ${shown(word).replace(/^\{\}$/, 'whatever it is given')}, and where that is cannot be told before it runs.`,
  );

async function riskOfListed(
  listing: Listing,
  suffix: string,
  change: Change,
  coverage: Coverage,
  where: Where,
): Promise<Risk | undefined> {
  const { verb, keeps }: Action = ACTIONS[change.action];
  for (const start of listing.starts) {
    for (const target of targetsOf(start, listing.cwd)) {
      if (target.type !== 'paths') return unknownTarget(change);
      for (const path of target.paths.map(entryPath)) {
        const place = placeOf(path, where);
        const isByName = listing.tests?.includes('-name') && temporaryFolders(where).includes(path);
        if (place === 'temporary' || isByName) continue;
        if (place !== 'project' && place !== 'home') {
          return risky(
            `It ${verb.replace(/ (files |everything )?in$/, '')} files in ${shortPath(path, where.root)}, which is outside the project.`,
          );
        }
        // A search and replace over the project leaves alone the files that do not match it.
        if (place === 'project' && (!listing.tests || keeps || change.action === 'edit')) continue;
        for await (const found of coverage.found(path, target.pattern ? path : start, listing.tests ?? [])) {
          const risk = await riskAt(found + suffix, change, coverage, where);
          if (risk) return risky(risk);
        }
      }
    }
  }
  return undefined;
}

async function riskOfTarget(
  target: Target,
  change: Change,
  coverage: Coverage,
  where: Where,
): Promise<Risk | undefined> {
  if (target.type === 'unknown') return change.action === 'append' ? undefined : unknownTarget(change);
  if (target.type === 'listed') return riskOfListed(target.listing, target.suffix, change, coverage, where);
  const swept = /^(.*?)(\/+\.?\*+)+\/*$/.exec(target.pattern ?? '')?.[1];
  const { verb } = ACTIONS[change.action];
  if (swept && verb === 'deletes' && temporaryFolders(where).includes(realPath(swept))) {
    return risky(`It deletes everything in ${realPath(swept)}, which other programs use too.`);
  }
  for (const path of target.paths) {
    const risk = await riskAt(path, change, coverage, where);
    if (risk) return unknownsIn(change.word).some(isOpaque) ? unknownTarget(change) : risky(risk);
  }
  return undefined;
}

/** The first of the changes that undo could not take back. Those to `missing` paths only happen if these are. */
export async function riskOfChanges(
  changes: Change[],
  cwd: string,
  where: Where,
  missing: readonly string[] = [],
): Promise<Risk | undefined> {
  if (changes.length === 0) return undefined;
  const coverage = new Coverage(where);
  const isMissing = (path: string): boolean => missing.some((other) => relative(other, path) === '');
  for (const change of changes) {
    for (const target of targetsOf(change.word, cwd)) {
      if (target.type === 'paths' && target.paths.every(isMissing)) continue;
      const risk = await riskOfTarget(target, change, coverage, where);
      if (risk) return risk;
    }
  }
  return undefined;
}
