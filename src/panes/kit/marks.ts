import type { Theme } from '@earendil-works/pi-coding-agent';
import { Chalk } from 'chalk';
import { type Cells, lineOf, parseLine } from '../../engine/text/cells.ts';
import { wantsColour } from '../../engine/text/colour.ts';
import { plainText } from '../../engine/text/escapes.ts';
import { PLAIN } from '../../engine/text/style.ts';

/** Always styles: the compositor decides what the terminal gets. */
export const chalk: InstanceType<typeof Chalk> = new Chalk({ level: 3 });

const INVERSE = '\x1b[7m';

function restyle({ glyphs, styles }: Cells, sequence: string, from = 0, to = glyphs.length): Cells {
  for (let x = from; x < to; x++) styles[x] = (styles[x] ?? PLAIN).after(sequence);
  return { glyphs, styles };
}

/** A row under the selection bar, keeping its own colours. Without colour the bar is reverse video. */
export function selectionBar(line: string, theme: Theme): string {
  const background = theme.getBgAnsi('selectedBg');
  // The system theme has no background of its own until the terminal has told its colours.
  const hasBar = wantsColour() && PLAIN.after(background).bg !== '';
  return lineOf(hasBar ? restyle(parseLine(line), background) : restyle(parseLine(plainText(line)), INVERSE));
}

/** A styled line with every occurrence of `query`, in any letter case, in reverse video. */
export function highlight(line: string, query: string, colour: string): string {
  const cells = parseLine(line);
  const folded = cells.glyphs.map((glyph) => glyph.toLowerCase());
  const cellAt = folded.flatMap((glyph, x) => Array.from({ length: glyph.length }, () => x));
  const text = folded.join('');
  for (let at = text.indexOf(query); at >= 0; at = text.indexOf(query, at + query.length)) {
    const [from, to] = [cellAt[at], cellAt[at + query.length]];
    restyle(restyle(cells, INVERSE, from, to), colour, from, to);
  }
  return lineOf(cells);
}
