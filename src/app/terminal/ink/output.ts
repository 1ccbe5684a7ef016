import { blankCells, type Cells, drawCells, lineOf, parseLine } from '../../../engine/text/cells.ts';

interface Clip {
  x1?: number;
  x2?: number;
  y1?: number;
  y2?: number;
}

type Transformer = (line: string, index: number) => string;

/** Stands in for Ink's frame buffer, which makes an object of every cell and takes 15 ms over a full screen. */
export default class Output {
  readonly width: number;
  readonly height: number;
  readonly #rows: Cells[];
  readonly #clips: Required<Clip>[];

  constructor({ width, height }: { width: number; height: number }) {
    [this.width, this.height] = [width, height];
    this.#rows = Array.from({ length: height }, () => blankCells(width));
    this.#clips = [{ x1: 0, x2: width, y1: 0, y2: height }];
  }

  get #clip(): Required<Clip> {
    return this.#clips.at(-1) as Required<Clip>;
  }

  write(x: number, y: number, text: string, { transformers }: { transformers: Transformer[] }): void {
    const { x1, x2, y1, y2 } = this.#clip;
    for (const [index, line] of text.split('\n').entries()) {
      const row = y + index >= y1 && y + index < y2 && this.#rows[y + index];
      if (!row) continue;
      const cells = parseLine(transformers.reduce((styled, transform) => transform(styled, index), line));
      const from = Math.max(x, x1);
      drawCells(row, from, cells, Math.min(x + cells.glyphs.length, x2) - from, from - x);
    }
  }

  clip(inner: Clip): void {
    const { x1, x2, y1, y2 } = this.#clip;
    this.#clips.push({
      x1: Math.max(x1, inner.x1 ?? x1),
      x2: Math.min(x2, inner.x2 ?? x2),
      y1: Math.max(y1, inner.y1 ?? y1),
      y2: Math.min(y2, inner.y2 ?? y2),
    });
  }

  unclip(): void {
    this.#clips.pop();
  }

  get(): { output: string; height: number } {
    return { output: this.#rows.map((row) => lineOf(row)).join('\n'), height: this.height };
  }
}
