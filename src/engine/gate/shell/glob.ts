import { lstatSync, readdirSync, type Stats } from 'node:fs';
import { attempt } from '../../errors.ts';
import { allowance, CannotCheck, MOST_GLOB_ENTRIES } from './bounds.ts';

const GLOB_PIECE = /\\.|(?<=^|\/)\*\*\/|\*+|\?|\[[!^]?(?:\[:\w+:\]|[^\]])+\]|./gs;
/** More could make a match take exponential time. */
const MOST_STARS = 6;

const literal = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
export const escapeGlob = (text: string): string => text.replace(/[\\*?[]/g, '\\$&');

/** The source of a regular expression. With `inPaths`, only `**` matches a slash. */
export function globSource(glob: string, inPaths = false): string {
  const any = inPaths ? '[^/]' : '[^]';
  const pieces = glob.match(GLOB_PIECE) ?? [];
  if (pieces.filter((piece) => piece[0] === '*').length > MOST_STARS) {
    throw new CannotCheck('It depends on a pattern that is too intricate to check.');
  }
  const translate = (piece: string): string => {
    if (piece === '**/') return inPaths ? '(?:.*/)?' : '.*/';
    if (piece[0] === '*') return piece === '*' ? `${any}*` : '[^]*';
    if (piece === '?' || piece.includes('[:')) return any;
    if (piece[0] === '[' && piece.length > 1) return isValid(piece) ? piece.replace(/^\[!/, '[^') : any;
    return literal(piece.replace(/^\\(?=.)/s, ''));
  };
  return pieces.map(translate).join('');
}

const isValid = (source: string): boolean => attempt(() => new RegExp(source)) !== undefined;

export const globRegExp = (glob: string, flags = ''): RegExp => new RegExp(`^${globSource(glob)}$`, flags);

export const entryAt = (path: string): Stats | undefined => attempt(() => lstatSync(path, { throwIfNoEntry: false }));

/** What the shell would match with an absolute pattern. Unlike `globSync`, it gives up at a bound. */
export function expandGlob(pattern: string, withHidden: boolean): string[] {
  const spend = allowance(MOST_GLOB_ENTRIES, 'Its pattern covers too many files to check.');
  let paths = [''];
  for (const segment of pattern.split('/').slice(1)) {
    if (!/[*?[]/.test(segment.replace(/\\./g, ''))) {
      paths = paths.map((path) => `${path}/${segment.replace(/\\(.)/g, '$1')}`);
      continue;
    }
    const wanted = globRegExp(segment);
    paths = paths.flatMap((path) => {
      const entries = attempt(() => readdirSync(`${path}/`)) ?? [];
      spend(entries.length);
      return entries
        .filter((name) => wanted.test(name) && (withHidden || name[0] !== '.' || segment[0] === '.'))
        .map((name) => `${path}/${name}`);
    });
  }
  return paths.filter(entryAt).sort();
}
