import { visibleWidth } from '../pi/width.ts';
import { CONTROL } from './escapes.ts';
import { PLAIN, type Style, transition } from './style.ts';

/** A row of terminal cells. A wide glyph sits in its first cell, and its other cells hold `''`. */
export interface Cells {
  readonly glyphs: string[];
  readonly styles: Style[];
}

// Latin, common punctuation, arrows, box drawing and Braille: one cell each, and never part of a cluster.
const NARROW = /^[ -~\u00ae-\u02ff\u2010-\u2027\u2190-\u21ff\u2500-\u25fc\u2713-\u2718\u2800-\u28ff]*$/;

let segmenter: Intl.Segmenter | undefined;

export function blankCells(width: number, style: Style = PLAIN): Cells {
  return { glyphs: new Array<string>(width).fill(' '), styles: new Array<Style>(width).fill(style) };
}

/** Adds text that holds no control characters. */
export function appendText({ glyphs, styles }: Cells, text: string, style: Style): void {
  if (NARROW.test(text)) {
    for (let index = 0; index < text.length; index++) {
      const glyph = text.charAt(index);
      glyphs.push(glyph);
      styles.push(glyph === ' ' ? style.blank : style);
    }
    return;
  }
  segmenter ??= new Intl.Segmenter();
  for (const { segment } of segmenter.segment(text)) {
    const width = visibleWidth(segment);
    for (let cell = 0; cell < width; cell++) {
      glyphs.push(cell === 0 ? segment : '');
      styles.push(segment === ' ' ? style.blank : style);
    }
  }
}

/** A styled line as cells. Colours and links are kept; every other control is dropped. */
export function parseLine(line: string): Cells {
  const cells = blankCells(0);
  let style = PLAIN;
  let from = 0;
  CONTROL.lastIndex = 0;
  for (let match = CONTROL.exec(line); match; match = CONTROL.exec(line)) {
    if (match.index > from) appendText(cells, line.slice(from, match.index), style);
    // Pi measures a tab as three cells.
    if (match[0] === '\t') appendText(cells, '   ', style);
    else style = style.after(match[0]);
    from = CONTROL.lastIndex;
  }
  appendText(cells, line.slice(from), style);
  return cells;
}

/** The cells as a styled line that ends in the plain style. */
export function lineOf({ glyphs, styles }: Cells, from = 0, to: number = glyphs.length): string {
  let line = '';
  let pen = PLAIN;
  for (let x = from; x < to; x++) {
    const style = styles[x] ?? PLAIN;
    if (style !== pen && !(glyphs[x] === ' ' && style === pen.blank)) {
      line += transition(pen, style);
      pen = style;
    }
    line += glyphs[x];
  }
  return line + transition(pen, PLAIN);
}

/** Blanks the wide glyph, if any, that a cut just before cell `x` would halve. */
function breakAt({ glyphs, styles }: Cells, x: number): void {
  if (glyphs[x] !== '') return;
  let cell = x;
  while (glyphs[cell] === '') cell--;
  do {
    glyphs[cell] = ' ';
    styles[cell] = (styles[cell] ?? PLAIN).blank;
  } while (glyphs[++cell] === '');
}

/** Draws `width` cells of `source`, from its cell `skip`, at `x`. Spaces make up for a short source. */
export function drawCells(target: Cells, x: number, source: Cells, width: number, skip = 0): void {
  if (width <= 0) return;
  breakAt(target, x);
  breakAt(target, x + width);
  let first = skip;
  let end = Math.min(skip + width, source.glyphs.length);
  while (source.glyphs[first] === '') first++;
  while (source.glyphs[end] === '') end--;
  for (let from = skip, to = x; to < x + width; from++, to++) {
    const whole = from >= first && from < end;
    target.glyphs[to] = whole ? (source.glyphs[from] as string) : ' ';
    target.styles[to] = whole ? (source.styles[from] as Style) : (source.styles[from] ?? PLAIN).blank;
  }
}

/** A styled line cut into rows of at most `width` cells, as a terminal wraps it. */
export function wrapLine(line: string, width: number): string[] {
  const cells = parseLine(line);
  const rows: string[] = [];
  for (let from = 0; from < cells.glyphs.length; ) {
    let to = Math.min(from + Math.max(1, width), cells.glyphs.length);
    while (cells.glyphs[to] === '' && to > from + 1) to--;
    rows.push(lineOf(cells, from, to));
    from = to;
  }
  return rows.length ? rows : [''];
}

/** A styled line padded, or cut with an ellipsis, to exactly `width` cells. */
export function fit(line: string, width: number, align: 'left' | 'right' = 'left'): string {
  if (width <= 0) return '';
  const cells = parseLine(line);
  const spare = width - cells.glyphs.length;
  if (spare >= 0) return align === 'left' ? lineOf(cells) + ' '.repeat(spare) : ' '.repeat(spare) + lineOf(cells);
  drawCells(cells, width - 1, { glyphs: ['…'], styles: [cells.styles[width - 1] ?? PLAIN] }, 1);
  return lineOf(cells, 0, width);
}
