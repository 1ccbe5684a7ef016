import type { Frame, Size } from '../../../engine/pi/host.ts';
import { blankCells, type Cells, drawCells, parseLine } from '../../../engine/text/cells.ts';
import { FADED, PLAIN } from '../../../engine/text/style.ts';
import type { Rect } from '../layout.ts';
import { countChanges, paintRow } from './diff.ts';
import { type Palette, Pen } from './pen.ts';
import { findScroll, type Scroll } from './scroll.ts';

/** Styled lines, clipped to a rectangle. Whatever they hold, they can draw nothing outside it. */
export interface Layer extends Rect {
  lines: readonly string[];
  /** Greyed out, behind an overlay. */
  faded?: boolean;
}

export interface Scene {
  size: Size;
  /** Bottom first. Only the first is watched for scrolling. */
  layers: Layer[];
  cursor?: Frame['cursor'];
  /** Scrolling the terminal would move images too. */
  still?: boolean;
}

const MOST_PARSED = 512;

/** A row of the front buffer whose contents are not known, so it differs from everything. */
const unknownRow = (width: number): Cells => ({ ...blankCells(width), glyphs: new Array<string>(width).fill('\0') });

const sameRect = (a: Layer, b: Layer | undefined): boolean =>
  a.x === b?.x && a.y === b.y && a.width === b.width && a.height === b.height && a.faded === b.faded;

/** Stacks layers into a back buffer, compares it with what the terminal shows, and gives the bytes between. */
export class Compositor {
  #pen: Pen;
  #front: Cells[] = [];
  readonly #spare: Cells[] = [];
  #shown: Scene | undefined;
  #cursorShown: boolean | undefined;
  #parsed = new Map<string, Cells>();
  #parsedBefore = new Map<string, Cells>();

  constructor(palette: Palette) {
    this.#pen = new Pen(palette);
  }

  /** Makes the next paint a full one, after something else has drawn or the colours have changed. */
  invalidate(palette?: Palette): void {
    if (palette) this.#pen = new Pen(palette);
    this.#shown = undefined;
    this.#cursorShown = undefined;
  }

  paint(scene: Scene): string {
    const { size, layers, cursor } = scene;
    const resized = this.#shown?.size.columns !== size.columns || this.#shown.size.rows !== size.rows;
    if (resized) {
      this.#front = Array.from({ length: size.rows }, () => unknownRow(size.columns));
      this.#spare.length = 0;
    }
    const before = resized ? undefined : this.#shown?.layers;
    const steady = before?.length === layers.length && layers.every((layer, index) => sameRect(layer, before[index]));
    const back = this.#front.map((row, y) => {
      const same =
        steady && layers.every((layer, index) => layer.lines[y - layer.y] === before[index]?.lines[y - layer.y]);
      return same ? row : this.#compose(scene, y);
    });

    const [first] = layers;
    const scroll =
      first && sameRect(first, before?.[0]) && !scene.still && findScroll(before?.[0]?.lines ?? [], first.lines);
    const front = scroll ? this.#scrollIfShorter(scroll, first.y, back) : this.#front;
    for (const [y, row] of back.entries()) if (row !== front[y]) paintRow(this.#pen, y, front[y] as Cells, row);
    for (const [y, row] of this.#front.entries()) if (row !== back[y]) this.#spare.push(row);

    const cells = this.#pen.take();
    const moved = cursor?.row !== this.#shown?.cursor?.row || cursor?.column !== this.#shown?.cursor?.column;
    this.#front = back;
    this.#shown = scene;
    return cells + this.#placeCursor(cursor, size, cells !== '' || moved);
  }

  #placeCursor(cursor: Scene['cursor'], size: Size, moved: boolean): string {
    // Even a hidden cursor is placed, because input methods open their window at it.
    const move = cursor && moved ? `\x1b[${cursor.row + 1};${Math.min(cursor.column + 1, size.columns)}H` : '';
    const visible = cursor?.visible ?? false;
    const toggle = visible === this.#cursorShown ? '' : `\x1b[?25${visible ? 'h' : 'l'}`;
    this.#cursorShown = visible;
    return move + toggle;
  }

  #compose({ size, layers }: Scene, y: number): Cells {
    const row = this.#spare.pop() ?? blankCells(size.columns);
    row.glyphs.fill(' ');
    row.styles.fill(PLAIN);
    for (const layer of layers) {
      if (y < layer.y || y >= layer.y + layer.height) continue;
      const end = Math.min(layer.x + layer.width, size.columns);
      drawCells(row, layer.x, this.#parse(layer.lines[y - layer.y] ?? ''), end - layer.x);
      if (layer.faded) for (let x = layer.x; x < end; x++) row.styles[x] = row.glyphs[x] === ' ' ? PLAIN : FADED;
    }
    return row;
  }

  /** Two generations, so that lines still on screen survive when the cache is emptied. */
  #parse(line: string): Cells {
    let cells = this.#parsed.get(line);
    if (cells) return cells;
    cells = this.#parsedBefore.get(line) ?? parseLine(line);
    if (this.#parsed.size >= MOST_PARSED) [this.#parsedBefore, this.#parsed] = [this.#parsed, new Map()];
    this.#parsed.set(line, cells);
    return cells;
  }

  /**
   * Scrolls whole rows, panes and all, and lets the diff put the panes back; tmux mishandles left
   * and right margins. Gives what the terminal then shows.
   */
  #scrollIfShorter(scroll: Scroll, offset: number, back: Cells[]): Cells[] {
    const [top, bottom] = [scroll.top + offset, Math.min(scroll.bottom + offset, back.length - 1)];
    const incoming = unknownRow(back[0]?.glyphs.length ?? 0);
    const blank = blankCells(incoming.glyphs.length);
    const scrolled = [...this.#front];
    let saving = 0;
    for (let y = top; y <= bottom; y++) {
      const from = y + scroll.by >= top && y + scroll.by <= bottom ? this.#front[y + scroll.by] : undefined;
      scrolled[y] = from ?? incoming;
      saving += countChanges(this.#front[y] as Cells, back[y] as Cells) - countChanges(from ?? blank, back[y] as Cells);
    }
    if (saving <= 0 || bottom - top < Math.abs(scroll.by)) return this.#front;
    this.#pen.command(`\x1b[${top + 1};${bottom + 1}r\x1b[${Math.abs(scroll.by)}${scroll.by > 0 ? 'S' : 'T'}\x1b[r`);
    return scrolled;
  }
}
