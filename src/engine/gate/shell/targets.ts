import { basename, dirname, join } from 'node:path';
import { realPath } from '../../folders.ts';
import { CannotCheck, LONGEST_PATH } from './bounds.ts';
import { escapeGlob, expandGlob } from './glob.ts';
import { isKnown, isOpaque, joined, type Listing, leadingUnknown, piecesOf, shown, spellings } from './unknown.ts';

/** What a word names. Paths are absolute, but their links are not followed yet. */
export type Target =
  | { type: 'paths'; paths: string[]; pattern?: string }
  | { type: 'listed'; listing: Listing; suffix: string }
  | { type: 'unknown' };

function isAnchored(word: string): boolean {
  const first = leadingUnknown(word);
  return first ? isOpaque(first) || first.listing !== undefined : word.startsWith('/');
}

/** `..` is left in place, since it may follow a link. */
export const anchored = (word: string, cwd: string): string[] =>
  spellings(word).flatMap((one) => (isAnchored(one) ? [one] : spellings(`${cwd}/${one}`)));

function targetOf(path: string): Target {
  if (shown(path).length > 4 * LONGEST_PATH) throw new CannotCheck('It names a path that is too long to check.');
  if (isKnown(path)) return { type: 'paths', paths: [path] };
  const pieces = piecesOf(path);
  const first = leadingUnknown(path);
  if (first?.listing) return { type: 'listed', listing: first.listing, suffix: shown(joined(pieces.slice(1))) };
  if (first) return { type: 'unknown' };
  // An unknown name in a known folder may be any name in it.
  const pattern = pieces
    .map((piece) => {
      if (typeof piece === 'string') return escapeGlob(piece);
      if (piece.kind === 'fresh') return escapeGlob(piece.source.replaceAll('/', ' '));
      return piece.kind === 'wildcard' ? piece.source : '*';
    })
    .join('');
  const withHidden = pieces.some((piece) => typeof piece !== 'string' && isOpaque(piece));
  const matches = expandGlob(pattern, withHidden);
  return { type: 'paths', paths: matches.length ? matches : [pattern.replace(/\\(.)/g, '$1')], pattern };
}

export const targetsOf = (word: string, cwd: string): Target[] => (word ? anchored(word, cwd).map(targetOf) : []);

export const pathsOf = (word: string, cwd: string): string[] =>
  targetsOf(word, cwd).flatMap((target) => (target.type === 'paths' ? target.paths : []));

/** The entry itself, which is what `rm` and `mv` act on. A slash at the end makes them follow a link. */
export const entryPath = (path: string): string =>
  /\/\.{0,2}$/.test(path) ? realPath(path) : join(realPath(dirname(path)), basename(path));
