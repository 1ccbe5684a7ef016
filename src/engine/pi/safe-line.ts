import { getCapabilities, getTerminalColorMode } from '@earendil-works/pi-tui';
import { getKittyImagePlacement } from '@pi-tui/terminal-image.js';
import { blankCells, drawCells, lineOf, parseLine } from '../text/cells.ts';
import { atDepth, type ColourDepth, wantsColour } from '../text/colour.ts';
import { Style } from '../text/style.ts';
import type { Picture } from './host.ts';

const PROMPT_MARKS = /^(?:\x1b\]133;[ABC]\x07)*/;
const ITERM_IMAGE = /^ *(?:\x1b\[\d+A)?\x1b\]1337;File=inline=1;[\w=;%+/]*:[\w+/=]+\x07 *$/;

export const colourDepth = (): ColourDepth => (wantsColour() ? getTerminalColorMode() : 'none');

/** The image on one of Pi's lines. Its id is random and known only to Pi, so printed text cannot forge one. */
export function pictureIn(line: string, row: number): Picture | undefined {
  const start = line.indexOf('\x1b_G');
  const placement = start < 0 ? undefined : getKittyImagePlacement(line);
  if (!placement) return undefined;
  return {
    row,
    column: parseLine(line.slice(0, start)).glyphs.length,
    id: placement.imageId,
    version: placement.transmissionGeneration,
    transmit: line.slice(start, start + placement.transmissionBytes),
    place: placement.sequence,
  };
}

/** A line that Pi writes past the compositor, with nothing left but text, colours, links and Pi's own images. */
export function safeLine(line: string, width: number): string {
  if (getCapabilities().images === 'iterm2' && ITERM_IMAGE.test(line)) return line;
  const picture = pictureIn(line, 0);
  if (picture) return ' '.repeat(picture.column) + picture.transmit;
  const whole = parseLine(line);
  // Pi may have measured a stray sequence otherwise, and it stops at a line that is too wide.
  const cells = blankCells(Math.min(width, whole.glyphs.length));
  drawCells(cells, 0, whole, cells.glyphs.length);
  const depth = colourDepth();
  const shown = (style: Style): Style =>
    Style.of({ ...style, fg: atDepth(style.fg, depth), bg: atDepth(style.bg, depth) });
  const styles = depth === 'truecolor' ? cells.styles : cells.styles.map(shown);
  return (PROMPT_MARKS.exec(line)?.[0] ?? '') + lineOf({ glyphs: cells.glyphs, styles });
}
