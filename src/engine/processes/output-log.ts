import { closeSync, openSync, writeFileSync } from 'node:fs';
import { messageOf } from '../errors.ts';
import { formatBytes, KiB, MiB } from '../text/units.ts';

const MEMORY_BYTES = 2 * MiB;
const BATCH_BYTES = 256 * KiB;
const BATCH_MS = 100;

/** Counts four bytes at a time: a flood would spend longer in `indexOf` than in reading. */
function countNewlines(bytes: Buffer): number {
  const lead = Math.min(bytes.length, -bytes.byteOffset & 3);
  const wordCount = (bytes.length - lead) >> 2;
  const words = wordCount ? new Int32Array(bytes.buffer, bytes.byteOffset + lead, wordCount) : new Int32Array();
  let count = 0;
  for (let index = 0; index < words.length; index++) {
    const word = (words[index] as number) ^ 0x0a0a0a0a;
    const zeroBytes = ~(((word & 0x7f7f7f7f) + 0x7f7f7f7f) | 0 | word) & 0x80808080;
    count += Math.imul(zeroBytes >>> 7, 0x01010101) >>> 24;
  }
  for (let index = 0; index < lead; index++) if (bytes[index] === 10) count++;
  for (let index = lead + wordCount * 4; index < bytes.length; index++) if (bytes[index] === 10) count++;
  return count;
}

/** Where the whole of a log is, or why it is nowhere. */
export type Spill = { path: string; complete: boolean } | { error: string };

/**
 * One stream of output. The last 2 MiB stay in memory. A private file takes the output from its
 * start, up to a cap, once memory alone would lose some or somebody asks for the file.
 */
export class OutputLog {
  /** Bytes ever appended, which is also the cursor of the log's end. */
  size = 0;
  readonly #path: string;
  readonly #mostOnDisk: number;
  #ring = Buffer.alloc(0);
  #newlines = 0;
  #counted = 0;
  #lastLineStart = 0;
  #spill: Spill | undefined;
  #spilled = 0;
  #file: number | undefined;
  #timer: NodeJS.Timeout | undefined;
  #ended = false;

  constructor(path: string, mostOnDisk: number) {
    this.#path = path;
    this.#mostOnDisk = mostOnDisk;
  }

  /** The cursor of the oldest byte still in memory. */
  get oldest(): number {
    return Math.max(0, this.size - MEMORY_BYTES);
  }

  /** How many lines there have been, an unfinished last one included. */
  get lineCount(): number {
    this.#count();
    return this.#newlines + (this.size > this.#lastLineStart ? 1 : 0);
  }

  get lastLineBytes(): number {
    this.#count();
    return this.size - this.#lastLineStart;
  }

  /** Copies the bytes, so the caller may reuse them. */
  append(bytes: Uint8Array): void {
    for (let done = 0; done < bytes.length; ) {
      const at = this.size % MEMORY_BYTES;
      const part = bytes.subarray(done, done + Math.min(BATCH_BYTES, MEMORY_BYTES - at));
      if (this.size === MEMORY_BYTES) this.spill();
      if (at + part.length > this.#ring.length) {
        this.#ring = Buffer.concat([this.#ring], Math.min(MEMORY_BYTES, 4 * (at + part.length)));
      }
      this.#ring.set(part, at);
      this.size += part.length;
      done += part.length;
      if (this.size - this.#counted >= BATCH_BYTES) this.#count();
      if (this.size - this.#spilled >= BATCH_BYTES) this.#flush();
    }
    if (this.#file !== undefined) this.#timer ??= setTimeout(() => this.#flushLate(), BATCH_MS).unref();
  }

  /** The text between two cursors, less any character that either end would cut. */
  read(from: number, to: number = this.size): { text: string; from: number; to: number } {
    const bytes = Buffer.concat(this.#parts(Math.max(from, this.oldest), to));
    const isContinuation = (index: number): boolean => ((bytes[index] ?? 0) & 0xc0) === 0x80;
    let start = 0;
    while (start < 3 && bytes.length < to && isContinuation(start)) start++;
    let end = bytes.length;
    if (to < this.size || !this.#ended) {
      let lead = end - 1;
      while (lead > end - 4 && isContinuation(lead)) lead--;
      const length = Math.clz32(~((bytes[lead] ?? 0) << 24));
      if (length > 1 && length <= 4 && lead + length > end) end = lead;
    }
    return { text: bytes.toString('utf8', start, end), from: to - bytes.length + start, to: to - bytes.length + end };
  }

  /** Starts the file if need be, brings it up to date and says where it is. */
  spill(): Spill {
    if (!this.#spill) {
      try {
        this.#file = openSync(this.#path, 'wx', 0o600);
        this.#spill = { path: this.#path, complete: true };
      } catch (error) {
        this.#spill = { error: messageOf(error) };
      }
    }
    this.#flush();
    if (this.#ended) this.#closeFile();
    return this.#spill;
  }

  end(): void {
    this.#ended = true;
    this.#flush();
    this.#closeFile();
  }

  #parts(from: number, to: number): Buffer[] {
    const [start, length] = [from % MEMORY_BYTES, Math.max(0, to - from)];
    const first = this.#ring.subarray(start, start + length);
    return first.length === length ? [first] : [first, this.#ring.subarray(0, length - first.length)];
  }

  #count(): void {
    for (const part of this.#parts(this.#counted, this.size)) {
      const found = countNewlines(part);
      if (found) this.#lastLineStart = this.#counted + part.lastIndexOf(10) + 1;
      this.#newlines += found;
      this.#counted += part.length;
    }
  }

  #flushLate(): void {
    this.#timer = undefined;
    this.#flush();
  }

  #flush(): void {
    if (this.#file === undefined) return;
    try {
      const to = Math.min(this.size, this.#mostOnDisk);
      for (const part of this.#parts(this.#spilled, to)) writeFileSync(this.#file, part);
      this.#spilled = to;
      if (to === this.size) return;
      writeFileSync(this.#file, `\n[This log stops at its limit of ${formatBytes(to)}. The output went on.]\n`);
      this.#spill = { path: this.#path, complete: false };
    } catch (error) {
      this.#spill = { error: messageOf(error) };
    }
    this.#closeFile();
  }

  #closeFile(): void {
    if (this.#file !== undefined) closeSync(this.#file);
    this.#file = undefined;
  }
}
