/** Names of files, as `find` or `git ls-files` would print them. */
export interface Listing {
  cwd: string;
  starts: string[];
  /** A `find` expression that picks them. Without one, they are ordinary files somewhere under `starts`. */
  tests?: string[];
}

/** A piece of text that is only settled when the command runs. */
export interface Unknown {
  /** How it is shown: `$(date)`, `*`. */
  source: string;
  /** A `fresh` piece, such as a time or a process id, makes a new name. `setup` is a tool's shell set-up code. */
  kind?: 'wildcard' | 'fresh' | 'download' | 'decoded' | 'setup';
  /** For a download, where from. */
  origin?: string;
  /** It is one of these. */
  choices?: string[];
  listing?: Listing;
}

const MOST_CHOICES = 64;
const LONGEST_SOURCE = 200;

// An unknown travels inside ordinary strings, between two Unicode noncharacters. To the parser it is
// part of a word, so it survives variables, pipes and being parsed again by `sh -c`.
const MARKED = /\uFDD0([\w-]*)\uFDD1/g;

export const withoutMarks = (text: string): string => text.replace(/[\uFDD0\uFDD1]/g, '\uFFFD');

export function unknown(source: string, details: Omit<Unknown, 'source'> = {}): string {
  const piece: Unknown = { ...details, source: shown(source).slice(0, LONGEST_SOURCE) };
  return `\uFDD0${Buffer.from(JSON.stringify(piece)).toString('base64url')}\uFDD1`;
}

export const fresh = (source: string): string => unknown(source, { kind: 'fresh' });
export const wildcard = (source: string): string => unknown(source, { kind: 'wildcard' });
export const isKnown = (value: string): boolean => !value.includes('\uFDD0');

export function piecesOf(value: string): (string | Unknown)[] {
  if (isKnown(value)) return value ? [value] : [];
  return value
    .split(MARKED)
    .map((text, index) => (index % 2 ? (JSON.parse(Buffer.from(text, 'base64url').toString()) as Unknown) : text))
    .filter(Boolean);
}

export const joined = (pieces: (string | Unknown)[]): string =>
  pieces.map((piece) => (typeof piece === 'string' ? piece : unknown(piece.source, piece))).join('');

export const unknownsIn = (value: string): Unknown[] => piecesOf(value).filter((piece) => typeof piece !== 'string');

export function leadingUnknown(value: string): Unknown | undefined {
  const [first] = piecesOf(value.trimStart());
  return typeof first === 'string' ? undefined : first;
}

/** The unknown that is the whole of the value. */
export const soleUnknown = (value: string): Unknown | undefined =>
  piecesOf(value.trim()).length === 1 ? leadingUnknown(value) : undefined;

/** Whether nothing at all can be said about the piece. */
export const isOpaque = ({ kind, choices, listing }: Unknown): boolean =>
  kind !== 'wildcard' && kind !== 'fresh' && !choices && !listing;

export const shown = (value: string): string =>
  piecesOf(value)
    .map((piece) => (typeof piece === 'string' ? piece : piece.source))
    .join('');

/** Gives a value that is one unknown the name that it has at this place in the command. */
export function renamed(value: string, source: string): string {
  const piece = soleUnknown(value);
  return piece && piece.kind !== 'wildcard' ? unknown(source, piece) : value;
}

export function oneOf(source: string, values: string[]): string {
  const choices = [...new Set(values.flatMap(spellings))];
  if (choices.length <= 1) return choices[0] ?? '';
  return unknown(source, choices.length > MOST_CHOICES ? {} : { choices });
}

/** Every value that its choices allow. */
export function spellings(value: string): string[] {
  if (isKnown(value)) return [value];
  let all = [''];
  for (const piece of piecesOf(value)) {
    const choices = (typeof piece !== 'string' && piece.choices) || [joined([piece])];
    if (all.length * choices.length > MOST_CHOICES) return [unknown(value)];
    all = all.flatMap((start) => choices.map((choice) => start + choice));
  }
  return all;
}

/** A name made from a listed one, such as its folder, is somewhere under the same starts. */
export function derivedFrom(value: string, source: string): string {
  const { listing, kind, origin } = leadingUnknown(value) ?? {};
  if (listing) return unknown(source, { listing: { cwd: listing.cwd, starts: listing.starts } });
  return unknown(source, kind === 'wildcard' ? {} : { kind, origin });
}
