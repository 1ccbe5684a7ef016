import { appendText, blankCells, type Cells, drawCells, lineOf, parseLine } from './cells.ts';
import { CONTROL, plainText, unfinishedAt } from './escapes.ts';
import { PLAIN, transition } from './style.ts';

const CURSOR_COMMAND = /^\x1b\[(\d*)(?:;(\d*))?([A-HJKf])$/;
const NOT_SIMPLE = /[\x00-\x09\x0b\x0c\x0e-\x1a\x1c-\x1f\x7f-\x9f]|\r(?!\n)|\x1b(?!\[[\d;]*m)/g;
/** How far up a program can move its cursor: the height of a tall terminal. */
const SCREEN_ROWS = 100;
const LONGEST_LINE = 20_000;

/**
 * A program's output as a terminal would show it: carriage returns, backspaces, cursor moves and
 * erasing are carried out, colours are kept and all else is dropped. Lines are not wrapped.
 */
export class Transcript {
  /** How many early lines were let go to stay within the limit. */
  forgotten = 0;
  readonly #mostLines: number;
  #lines: string[] = [''];
  /** The cursor's line while it is being edited. `#lines` is behind until it is closed. */
  #open: Cells | undefined;
  #row = 0;
  #column = 0;
  #top = 0;
  #style = PLAIN;
  #unfinished = '';

  constructor(mostLines = Number.POSITIVE_INFINITY) {
    this.#mostLines = mostLines;
  }

  /** Styled lines. The last is empty when the output ends in a newline. */
  get lines(): readonly string[] {
    this.#close();
    return this.#lines;
  }

  write(chunk: string): void {
    const joined = this.#unfinished + chunk;
    const text = joined.slice(0, unfinishedAt(joined));
    this.#unfinished = joined.slice(text.length);
    for (let at = this.#takeSimpleLines(text, 0); at < text.length; ) {
      CONTROL.lastIndex = at;
      const match = CONTROL.exec(text);
      this.#print(text.slice(at, match?.index));
      if (!match) break;
      this.#obey(match[0]);
      at = match.index + match[0].length;
      if (match[0] === '\n') at = this.#takeSimpleLines(text, at);
    }
    this.#forgetOldest();
  }

  /** Most output is whole lines at the end, with at most some colour, and those need no cells. */
  #takeSimpleLines(text: string, from: number): number {
    if (this.#row < this.#lines.length - 1 || this.#lines[this.#row] || this.#open || this.#column) return from;
    NOT_SIMPLE.lastIndex = from;
    const end = text.lastIndexOf('\n', NOT_SIMPLE.exec(text)?.index);
    if (end < from) return from;
    let at = from;
    this.#lines.pop();
    for (const line of text.slice(from, end).split('\n')) {
      if (line.length > LONGEST_LINE) break;
      const before = this.#style;
      if (line.includes('\x1b'))
        for (const sequence of line.match(CONTROL) ?? []) this.#style = this.#style.after(sequence);
      const bare = line.endsWith('\r') ? line.slice(0, -1) : line;
      const isPlain = before === PLAIN && this.#style === PLAIN;
      this.#lines.push(isPlain || !bare ? bare : transition(PLAIN, before) + bare + transition(this.#style, PLAIN));
      at += line.length + 1;
    }
    this.#moveTo(this.#lines.length, 0);
    return at;
  }

  #print(text: string): void {
    const cells = blankCells(0);
    appendText(cells, text, this.#style);
    for (let done = 0; done < cells.glyphs.length; ) {
      if (this.#column >= LONGEST_LINE) this.#moveTo(this.#row + 1, 0);
      const count = Math.min(cells.glyphs.length - done, LONGEST_LINE - this.#column);
      drawCells(this.#edit(), this.#column, cells, count, done);
      this.#column += count;
      done += count;
    }
  }

  #obey(control: string): void {
    if (control === '\n') this.#moveTo(this.#row + 1, 0);
    else if (control === '\r') this.#column = 0;
    else if (control === '\b') this.#moveTo(this.#row, this.#column - 1);
    else if (control === '\t') this.#moveTo(this.#row, this.#column + 8 - (this.#column % 8));
    else if (control === '\x1bc') this.#clearScreen();
    else {
      const [, first, second, command] = CURSOR_COMMAND.exec(control) ?? [];
      if (command) this.#command(command, Number(first), Number(second));
      else this.#style = this.#style.after(control);
    }
  }

  #command(command: string, first: number, second: number): void {
    const [row, column, count] = [this.#row, this.#column, first || 1];
    const down = Math.min(count, SCREEN_ROWS);
    if (command === 'A') this.#moveTo(row - count, column);
    else if (command === 'B') this.#moveTo(row + down, column);
    else if (command === 'C') this.#moveTo(row, column + count);
    else if (command === 'D') this.#moveTo(row, column - count);
    else if (command === 'E') this.#moveTo(row + down, 0);
    else if (command === 'F') this.#moveTo(row - count, 0);
    else if (command === 'G') this.#moveTo(row, count - 1);
    else if (command === 'H' || command === 'f') this.#moveTo(this.#top + down - 1, (second || 1) - 1);
    else if (command === 'K') this.#eraseInLine(first);
    else if (first === 2) this.#clearScreen();
    else if (first === 0) {
      this.#eraseInLine(0);
      this.#lines.length = row + 1;
    }
  }

  #eraseInLine(part: number): void {
    const line = this.#edit();
    const from = part === 0 ? this.#column : 0;
    const to = part === 1 ? Math.min(this.#column + 1, line.glyphs.length) : line.glyphs.length;
    drawCells(line, from, blankCells(0), to - from);
  }

  /** What was on the screen stays above it, as in a terminal's scrollback: a watcher's earlier runs are kept. */
  #clearScreen(): void {
    const { lines } = this;
    this.#top = lines.at(-1) ? lines.length : lines.length - 1;
    this.#moveTo(this.#top, 0);
  }

  #moveTo(row: number, column: number): void {
    const target = Math.max(this.#top, row);
    if (target !== this.#row) this.#close();
    while (this.#lines.length <= target) this.#lines.push('');
    this.#row = target;
    this.#top = Math.max(this.#top, this.#lines.length - SCREEN_ROWS);
    this.#column = Math.max(0, Math.min(column, LONGEST_LINE));
  }

  /** The cursor's line as cells, at least as long as the cursor is far. */
  #edit(): Cells {
    this.#open ??= parseLine(this.#lines[this.#row] ?? '');
    appendText(this.#open, ' '.repeat(Math.max(0, this.#column - this.#open.glyphs.length)), PLAIN);
    return this.#open;
  }

  #close(): void {
    if (!this.#open) return;
    const { glyphs, styles } = this.#open;
    let end = glyphs.length;
    while (glyphs[end - 1] === ' ' && styles[end - 1] === PLAIN) end--;
    this.#lines[this.#row] = lineOf(this.#open, 0, end);
    this.#open = undefined;
  }

  #forgetOldest(): void {
    const count = Math.min(this.#lines.length - this.#mostLines, this.#top);
    if (count <= 0) return;
    this.#lines = this.#lines.slice(count);
    this.forgotten += count;
    this.#row -= count;
    this.#top -= count;
  }
}

/** The lines that some output leaves on a terminal, without colour and without blank ones at the end. */
export function visibleLines(output: string): string[] {
  const transcript = new Transcript();
  transcript.write(output);
  const lines = transcript.lines.map(plainText);
  return lines.slice(0, lines.findLastIndex((line) => line.trim()) + 1);
}
