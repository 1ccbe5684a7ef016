import * as fc from 'fast-check';

export const SEEDED = { seed: Number(process.env.TEST_SEED ?? 1), numRuns: 200 };

const sgr = fc
  .constantFrom(
    '0',
    '',
    '1',
    '2',
    '3',
    '4',
    '7',
    '9',
    '22',
    '24',
    '27',
    '31',
    '92',
    '39',
    '44',
    '49',
    '38;5;208',
    '48;2;10;20;30',
    '1;4;35',
  )
  .map((codes) => `\x1b[${codes}m`);

const word = fc.constantFrom(
  'a',
  'word',
  'longer-word',
  ' ',
  '   ',
  ' '.repeat(11),
  '漢字',
  '表',
  '🚀',
  'é',
  'e\u0301',
  '│',
  '…',
  'ｗ',
);

/** Text with colours, attributes, wide glyphs and combining marks. */
export const styledLine = fc
  .array(fc.oneof(word, word, sgr), { maxLength: 12, size: 'max' })
  .map((parts) => parts.join(''));

/** The text, or bytes, cut at the given places. */
export function cutAt(whole, places) {
  const cuts = [0, ...places.map((place) => place % (whole.length + 1)).sort((a, b) => a - b)];
  return cuts.map((from, index) => whole.slice(from, cuts[index + 1]));
}
