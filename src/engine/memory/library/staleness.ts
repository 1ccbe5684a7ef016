import { readFileSync, statSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import { isInside } from '../../folders.ts';
import { MiB } from '../../text/units.ts';
import { digest } from '../statement.ts';
import type { Fact, Statement } from '../types.ts';

/** A larger file is known by its size and time. */
const LARGEST_HASHED = 4 * MiB;
const MOST_REMEMBERED = 5000;

const hashes = new Map<string, { stamp: string; hash: string }>();

/** By content, so that a checkout or a touch that changes nothing makes nothing stale. */
function stateOf(path: string): { hash: string; changedAt: number } | undefined {
  try {
    const file = statSync(path);
    if (!file.isFile()) return undefined;
    const stamp = `${file.ino} ${file.size} ${file.ctimeMs}`;
    let known = hashes.get(path);
    if (known?.stamp !== stamp) {
      if (hashes.size >= MOST_REMEMBERED) hashes.clear();
      known = { stamp, hash: digest(file.size > LARGEST_HASHED ? `${file.size} ${file.mtimeMs}` : readFileSync(path)) };
      hashes.set(path, known);
    }
    return { hash: known.hash, changedAt: file.mtimeMs };
  } catch {
    return undefined;
  }
}

/** The project's files that a statement names. One that has changed since the evidence is stale from the start. */
export function filesOf({ subject, object }: Statement, root: string, evidenceAt: number): Record<string, string> {
  const files = [subject, object].flatMap((name) => {
    const path = resolve(root, name.replace(/^`|`$|:\d+$/g, ''));
    const state = isInside(path, root) && stateOf(path);
    return state ? [[relative(root, path), state.changedAt > evidenceAt + 1 ? '' : state.hash]] : [];
  });
  return Object.fromEntries(files);
}

export function withStaleness<Found extends Fact>(fact: Found, root: string): Found {
  if (fact.kind !== 'triplet') return fact;
  return {
    ...fact,
    stale: Object.entries(fact.files).some(([path, hash]) => stateOf(resolve(root, path))?.hash !== hash),
  };
}
