import { wrapLine } from '../../engine/text/cells.ts';

/** A screen row: one of the rows that a line wraps to. Lines are numbered from the first there ever was. */
export interface Position {
  line: number;
  row: number;
}

/** Moves through a long text by screen rows, wrapping only the lines that it passes. */
export class Viewport {
  readonly #lines: readonly string[];
  readonly #first: number;
  readonly #width: number;
  readonly #height: number;
  readonly #wrapped = new Map<number, string[]>();

  constructor(lines: readonly string[], first: number, width: number, height: number) {
    [this.#lines, this.#first, this.#width, this.#height] = [lines, first, width, height];
  }

  get start(): Position {
    return { line: this.#first, row: 0 };
  }

  /** The top of the view that shows the end. */
  get end(): Position {
    return this.#step({ line: this.#first + this.#lines.length, row: 0 }, -this.#height);
  }

  /** The top of the view `rows` further on, or undefined if that is the end. */
  move(from: Position, rows: number): Position | undefined {
    const [to, { end }] = [this.#step(from.line < this.#first ? this.start : from, rows), this];
    return to.line > end.line || (to.line === end.line && to.row >= end.row) ? undefined : to;
  }

  /** The rows in view. `decorate` may restyle a line, but not change its text. */
  rows(top: Position, decorate: (line: string, number: number) => string): string[] {
    const rows: string[] = [];
    for (let line = top.line; line < this.#first + this.#lines.length && rows.length < this.#height + top.row; line++) {
      const text = this.#lines[line - this.#first] ?? '';
      const decorated = decorate(text, line);
      rows.push(...(decorated === text ? this.#rowsOf(line) : wrapLine(decorated, this.#width)));
    }
    return rows.slice(top.row, top.row + this.#height);
  }

  #rowsOf(line: number): string[] {
    const rows = this.#wrapped.get(line) ?? wrapLine(this.#lines[line - this.#first] ?? '', this.#width);
    this.#wrapped.set(line, rows);
    return rows;
  }

  #step(from: Position, rows: number): Position {
    let [line, row] = [from.line, from.row + rows];
    while (row < 0 && line > this.#first) row += this.#rowsOf(--line).length;
    while (line < this.#first + this.#lines.length && row >= this.#rowsOf(line).length)
      row -= this.#rowsOf(line++).length;
    return { line, row: Math.max(0, row) };
  }
}
