import { atDepth, type ColourDepth } from '../../../engine/text/colour.ts';
import { type Look, PLAIN, type Style, transition } from '../../../engine/text/style.ts';

export interface Palette {
  depth: ColourDepth;
  /** What stands in for the terminal's own colours, as SGR parameters. */
  page?: { fg: string; bg: string };
}

/** Builds the bytes of one update, knowing where the terminal's cursor is and what it writes with. */
export class Pen {
  readonly #palette: Palette;
  readonly #looks = new WeakMap<Style, Look>();
  #bytes = '';
  #style: Style | undefined;
  #look: Look = PLAIN;
  #x = -1;
  #y = -1;

  constructor(palette: Palette) {
    this.#palette = palette;
  }

  /** The bytes so far. They leave the terminal with no style on, and the next update assumes nothing else. */
  take(): string {
    const bytes = this.#bytes + transition(this.#look, PLAIN);
    [this.#bytes, this.#style, this.#look] = ['', undefined, PLAIN];
    this.lose();
    return bytes;
  }

  /** Forgets where the cursor is. */
  lose(): void {
    this.#y = -1;
  }

  command(sequence: string): void {
    this.#bytes += sequence;
  }

  moveTo(x: number, y: number): void {
    if (y !== this.#y || x < this.#x) this.#bytes += x === 0 ? `\x1b[${y + 1}H` : `\x1b[${y + 1};${x + 1}H`;
    else if (x > this.#x) this.#bytes += `\x1b[${x - this.#x}C`;
    this.#x = x;
    this.#y = y;
  }

  /** Whether writing a glyph in this style needs no change of style. */
  isReadyFor(glyph: string, style: Style): boolean {
    return style === this.#style || (glyph === ' ' && style === this.#style?.blank);
  }

  write(glyph: string, style: Style, width: number): void {
    if (!this.isReadyFor(glyph, style)) this.#use(style);
    this.#bytes += glyph;
    this.#x += width;
  }

  /** Blanks `count` cells, or the rest of the row, and leaves the cursor where it is. */
  erase(style: Style, count?: number): void {
    if (!this.isReadyFor(' ', style)) this.#use(style);
    this.#bytes += count === undefined ? '\x1b[K' : `\x1b[${count}X`;
  }

  #use(style: Style): void {
    let look = this.#looks.get(style);
    if (!look) {
      const { depth, page } = this.#palette;
      const shown = (colour = ''): string => atDepth(colour, depth);
      look = { ...style, fg: shown(style.fg || page?.fg), bg: shown(style.bg || page?.bg) };
      this.#looks.set(style, look);
    }
    this.#bytes += transition(this.#look, look);
    this.#style = style;
    this.#look = look;
  }
}
