// Stored indexes are made of these terms, so a change here needs a migration that rebuilds them.
import { stem } from 'porter2';
import { once } from '../once.ts';
import { IRREGULAR, STOP_WORDS } from './vocabulary.ts';

export interface Terms {
  /** The stems of its words, in order, without the grammar. */
  words: string[];
  /** Neighbouring parts of a name as one term, so that `foo-bar` and `fooBar` find each other before a lone `foo`. */
  joins: string[];
  /** Single characters of scripts without spaces. They are indexed, and searched for only when they stand alone. */
  glyphs: string[];
}

const UNSPACED = ['Han', 'Hiragana', 'Katakana', 'Hangul', 'Thai', 'Lao', 'Khmer', 'Myanmar'];
const runOf = (script: string): string => `[\\p{sc=${script}}${script === 'Katakana' ? 'ー' : ''}]+`;
const LETTER = `[[\\p{L}\\p{N}]--[${UNSPACED.map((script) => `\\p{sc=${script}}`).join('')}]]`;
const PART = `${LETTER}[${LETTER}\\p{M}]*`;
const NAME = `${PART}(?:[\\-_.\\/:@'\\\\]{1,2}${PART})*(?:\\+\\+|#(?!\\w))?`;
const piece = once(
  () => new RegExp(`(${UNSPACED.map(runOf).join('|')})|(${NAME})|[\\p{So}\\p{Extended_Pictographic}]`, 'gv'),
);
/** Most text is ASCII, for which this means the same and compiles in a fraction of the time. */
const ASCII_PIECE = /()([A-Za-z\d]+(?:[-_./:@'\\]{1,2}[A-Za-z\d]+)*(?:\+\+|#(?!\w))?)/g;
const BETWEEN_PARTS = /[-_./:@\\]+|(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})/;
const CLITIC = /'(?:s|m|d|re|ve|ll)$|'/gi;

const LONGEST_TERM = 48;
const MOST_REMEMBERED = 50_000;

export function stemOf(word: string): string {
  const lower = word.toLowerCase().slice(0, LONGEST_TERM);
  return /^[a-z]+$/.test(lower) ? stem(IRREGULAR.get(lower) ?? lower) : lower;
}

/** In capitals it is a keyword, such as `AND`. */
const isGrammar = (word: string): boolean => STOP_WORDS.has(word.toLowerCase()) && !/^[A-Z]{2,}$/.test(word);

function addName(name: string, { words, joins }: Terms): void {
  const parts = name.replace(CLITIC, '').split(BETWEEN_PARTS);
  for (const [index, part] of parts.entries()) {
    if (!isGrammar(part)) words.push(stemOf(part));
    if (index > 0) joins.push(stemOf(parts[index - 1] + part));
  }
  if (parts.length > 2) joins.push(stemOf(parts.join('')));
}

/** Where words are not spaced, every two neighbouring characters are a term, which needs no dictionary. */
function addRun(run: string, { words, glyphs }: Terms): void {
  const characters = [...run];
  if (characters.length === 1) words.push(run);
  else {
    for (const [index, character] of characters.entries()) {
      glyphs.push(character);
      if (index > 0) words.push(characters[index - 1] + character);
    }
  }
}

const withoutAccents = (text: string): string =>
  text
    .normalize('NFKD')
    .replace(/[\u0300-\u036f]/g, '')
    .normalize('NFC')
    .replaceAll('’', "'");

function addToken(token: string, terms: Terms): Terms {
  const pieces = /^[ -~]*$/.test(token) ? token.matchAll(ASCII_PIECE) : withoutAccents(token).matchAll(piece());
  for (const [symbol, run, name] of pieces) {
    if (name) addName(name, terms);
    else if (run) addRun(run, terms);
    else terms.words.push(symbol);
  }
  return terms;
}

const noTerms = (): Terms => ({ words: [], joins: [], glyphs: [] });

export const termsOf = (text: string): Terms =>
  text.split(/\s+/).reduce((terms, token) => addToken(token, terms), noTerms());

const remembered = new Map<string, string>();

/** All of a text's terms, each behind a space. Tokens repeat, so in bulk this is far quicker than `termsOf`. */
export function indexTermsOf(text: string): string {
  let all = '';
  for (const token of text.split(/\s+/)) {
    let terms = remembered.get(token);
    if (terms === undefined) {
      // A copy, because a slice would keep its whole text alive.
      const own = ` ${token}`.slice(1);
      const { words, joins, glyphs } = addToken(own, noTerms());
      terms = [''].concat(words, joins, glyphs).join(' ');
      if (remembered.size >= MOST_REMEMBERED) remembered.clear();
      if (own.length <= LONGEST_TERM) remembered.set(own, terms);
    }
    all += terms;
  }
  return all;
}
