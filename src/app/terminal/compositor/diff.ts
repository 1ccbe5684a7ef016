import type { Cells } from '../../../engine/text/cells.ts';
import type { Style } from '../../../engine/text/style.ts';
import type { Pen } from './pen.ts';

/** From this many blanks on, erasing them is shorter than writing them. */
const WORTH_ERASING = 9;
/** Up to this many unchanged cells, writing them again is shorter than moving over them. */
const WORTH_REWRITING = 3;

/** Terminals disagree on how wide a joined emoji, or a glyph with a variation selector, is. */
const isDisputed = (glyph: string): boolean => glyph.length > 1 && [...glyph].length > 1;

/** Writes what turns row `y` from `front` into `back`, from column `from` on, and updates `front` to match. */
export function paintRow(pen: Pen, y: number, from: number, front: Cells, back: Cells): void {
  writeChanges(pen, y, from, front, back);
  for (let x = from; x < back.glyphs.length; x++) {
    front.glyphs[x] = back.glyphs[x] as string;
    front.styles[x] = back.styles[x] as Style;
  }
}

function writeChanges(pen: Pen, y: number, from: number, front: Cells, { glyphs, styles }: Cells): void {
  const width = glyphs.length;
  let written = Number.NEGATIVE_INFINITY;
  let trusted = true;
  for (let x = from; x < width; ) {
    const glyph = glyphs[x] as string;
    const style = styles[x] as Style;
    if (glyph === '' || (trusted && glyph === front.glyphs[x] && style === front.styles[x])) {
      x++;
      continue;
    }
    if (x - written <= WORTH_REWRITING) {
      while (
        written < x &&
        isAscii(glyphs[written]) &&
        pen.isReadyFor(glyphs[written] as string, styles[written] as Style)
      ) {
        pen.write(glyphs[written] as string, styles[written++] as Style, 1);
      }
    }
    pen.moveTo(x, y);

    let end = x + 1;
    if (glyph === ' ' && style.erasable) {
      while (glyphs[end] === ' ' && styles[end] === style) end++;
      if (end === width || end - x >= WORTH_ERASING) {
        pen.erase(style, end === width ? undefined : end - x);
        written = Number.NEGATIVE_INFINITY;
        x = end;
        continue;
      }
      end = x + 1;
    }
    while (glyphs[end] === '') end++;
    const disputed = isDisputed(glyph);
    // Drawn narrower it would leave old cells showing; drawn wider it would cover its neighbours.
    if (disputed && style.erasable) pen.erase(style.blank, end - x);
    pen.write(glyph, style, end - x);
    if (disputed) trusted = false;
    // After anything whose width a terminal may see differently, the next cell is addressed outright.
    const certain = !disputed && end - x === 1;
    if (!certain) pen.lose();
    written = certain ? end : Number.NEGATIVE_INFINITY;
    x = end;
  }
}

const isAscii = (glyph: string | undefined): boolean => glyph?.length === 1 && glyph <= '~';
