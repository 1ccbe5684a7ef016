import type { Frame, Size } from '../../../engine/pi/host.ts';
import { blankCells, type Cells, drawCells, parseLine } from '../../../engine/text/cells.ts';
import { FADED, PLAIN } from '../../../engine/text/style.ts';
import type { Rect } from '../layout.ts';
import { paintRow } from './diff.ts';
import { type Palette, Pen } from './pen.ts';
import { findScroll } from './scroll.ts';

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

/** A row of the front buffer, with the line that each layer gave it. */
interface Row extends Cells {
  readonly sources: (string | undefined)[];
}

/** A row whose contents are not known, so it differs from everything. */
function unknownRow(width: number): Row {
  return { glyphs: new Array<string>(width).fill('\0'), styles: blankCells(width).styles, sources: [] };
}

const lineAt = (layer: Layer, y: number): string | undefined =>
  y >= layer.y && y < layer.y + layer.height ? (layer.lines[y - layer.y] ?? '') : undefined;

const samePlace = (a: Layer, b: Layer | undefined): boolean =>
  a.x === b?.x && a.y === b.y && a.width === b.width && a.height === b.height && a.faded === b.faded;

/** Stacks layers into a back buffer, compares it with what the terminal shows, and gives the bytes between. */
export class Compositor {
  #pen: Pen;
  #front: Row[] = [];
  /** The back buffer is composed a row at a time, and only where a layer's line has changed. */
  #back: Cells = blankCells(0);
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
    if (this.#shown?.size.columns !== size.columns || this.#shown.size.rows !== size.rows) {
      this.#front = Array.from({ length: size.rows }, () => unknownRow(size.columns));
      this.#back = blankCells(size.columns);
      this.#shown = undefined;
    }
    const before = this.#shown?.layers ?? [];
    const steady = before.length === layers.length && layers.every((layer, index) => samePlace(layer, before[index]));
    if (!steady) for (const row of this.#front) row.sources.length = 0;
    if (steady && !scene.still) this.#scrollIfShorter(before[0], layers);

    for (let y = 0; y < size.rows; y++) {
      const front = this.#front[y] as Row;
      const from = firstChange(front, layers, y);
      if (from >= size.columns) continue;
      this.#compose(layers, y, from);
      paintRow(this.#pen, y, from, front, this.#back);
      for (let index = 0; index < layers.length; index++) front.sources[index] = lineAt(layers[index] as Layer, y);
    }

    const cells = this.#pen.take();
    const moved = cursor?.row !== this.#shown?.cursor?.row || cursor?.column !== this.#shown?.cursor?.column;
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

  #compose(layers: Layer[], y: number, from: number): void {
    const row = this.#back;
    row.glyphs.fill(' ', from);
    row.styles.fill(PLAIN, from);
    for (const layer of layers) {
      const line = lineAt(layer, y);
      if (line === undefined || layer.x < from) continue;
      const end = Math.min(layer.x + layer.width, row.glyphs.length);
      drawCells(row, layer.x, this.#parse(line), end - layer.x);
      if (layer.faded) for (let x = layer.x; x < end; x++) row.styles[x] = row.glyphs[x] === ' ' ? PLAIN : FADED;
    }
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

  /** Scrolls whole rows, panes and all, and lets the diff put the panes back: tmux mishandles side margins. */
  #scrollIfShorter(before: Layer | undefined, layers: Layer[]): void {
    const scroll = before && findScroll(before.lines, layers[0]?.lines ?? []);
    if (!scroll) return;
    const { by } = scroll;
    const top = scroll.top + before.y;
    const bottom = Math.min(scroll.bottom + before.y, this.#front.length - 1);
    let saving = 0;
    for (let y = top; y <= bottom; y++) {
      const incoming = y + by >= top && y + by <= bottom ? this.#front[y + by] : undefined;
      saving += repairCost(this.#front[y], layers, y) - repairCost(incoming, layers, y);
    }
    if (saving <= 0 || bottom - top < Math.abs(by)) return;

    this.#pen.command(`\x1b[${top + 1};${bottom + 1}r\x1b[${Math.abs(by)}${by > 0 ? 'S' : 'T'}\x1b[r`);
    const leaving = this.#front.splice(by > 0 ? top : bottom + 1 + by, Math.abs(by));
    // Terminals differ in the background that they give new rows.
    for (const row of leaving) {
      row.glyphs.fill('\0');
      row.sources.length = 0;
    }
    this.#front.splice(by > 0 ? bottom + 1 - by : top, 0, ...leaving);
  }
}

/** The column from which row `y` must be composed again; beyond the row's end if it has not changed. */
function firstChange(row: Row, layers: Layer[], y: number): number {
  if (row.sources.length === 0) return 0;
  let from = Number.POSITIVE_INFINITY;
  for (let index = 0; index < layers.length; index++) {
    const layer = layers[index] as Layer;
    if (row.sources[index] !== lineAt(layer, y)) from = Math.min(from, layer.x);
  }
  for (const layer of layers)
    if (layer.x < from && from < layer.x + layer.width && lineAt(layer, y) !== undefined) return 0;
  return from;
}

/** Roughly the bytes that it takes to turn `row` into row `y` of the layers. */
function repairCost(row: Row | undefined, layers: Layer[], y: number): number {
  let cost = 0;
  for (let index = 0; index < layers.length; index++) {
    const line = lineAt(layers[index] as Layer, y);
    if (line !== undefined && line !== row?.sources[index]) cost += line.trimEnd().length + 1;
  }
  return cost;
}
