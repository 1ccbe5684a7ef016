import { DEFAULT_MAX_BYTES, DEFAULT_MAX_LINES, truncateTail } from '@earendil-works/pi-coding-agent';
import type { OutputAccumulator, OutputSnapshot } from '@pi/core/tools/output-accumulator.js';
import { OutputLog } from '../processes/output-log.ts';
import type { Sink } from '../processes/pipe.ts';
import { KiB, MiB } from '../text/units.ts';
import type { RedactingSink } from '../vault/redactor.ts';

const HEAD_BYTES = MiB / 2;
const SCREENFUL_BYTES = 4 * KiB;

/**
 * Stands in for the `bash` tool's accumulator, which decodes every byte and queues it for an
 * unbounded file. This one decodes only what is shown, and its file has a cap.
 */
export class BashOutput implements Pick<OutputAccumulator, keyof OutputAccumulator> {
  readonly #log: OutputLog;
  readonly #input: RedactingSink;
  #head: string | undefined;
  #shownAt = 0;
  #isFinished = false;

  constructor(path: string, mostOnDisk: number, through = (write: Sink): RedactingSink => ({ write, end() {} })) {
    this.#log = new OutputLog(path, mostOnDisk);
    this.#input = through((bytes) => {
      this.#log.append(bytes);
      // No chunk is near a megabyte, so the start is still in memory.
      if (this.#log.size > MiB) this.#head ??= this.#log.read(0, HEAD_BYTES).text;
    });
  }

  append(bytes: Buffer): void {
    this.#input.write(bytes);
  }

  finish(): void {
    this.#isFinished = true;
    this.#input.end();
    this.#log.end();
  }

  snapshot(): OutputSnapshot {
    const { size: totalBytes, lineCount: totalLines } = this.#log;
    // Pi wraps all that it is given at each update. Of output that rushes past, a screenful is all that can be seen.
    const isRushing = !this.#isFinished && totalBytes - this.#shownAt > MiB;
    this.#shownAt = totalBytes;
    const tail = truncateTail(this.#log.read(totalBytes - (isRushing ? SCREENFUL_BYTES : 2 * DEFAULT_MAX_BYTES)).text);
    const truncated = tail.truncated || totalBytes > DEFAULT_MAX_BYTES || totalLines > DEFAULT_MAX_LINES;
    const truncatedBy = truncated ? (tail.truncatedBy ?? 'bytes') : null;
    const spill = truncated ? this.#log.spill() : undefined;
    return {
      content: tail.content,
      truncation: { ...tail, truncated, truncatedBy, totalLines, totalBytes },
      fullOutputFile: spill && ('error' in spill ? { kind: 'failed', ...spill } : { kind: 'saved', path: spill.path }),
    };
  }

  /** `finish` has closed the file already. */
  async closeTempFile(): Promise<void> {}

  /** For code-mode scripts: all of the output up to 1 MiB, and beyond that its two ends. */
  async readFullOutput(): Promise<{ content: string; truncated: boolean }> {
    if (this.#head === undefined) return { content: this.#log.read(0).text, truncated: false };
    const tail = this.#log.read(this.#log.size - HEAD_BYTES).text;
    return { content: `${this.#head}\n\n[... ${this.#log.size - MiB} bytes omitted ...]\n\n${tail}`, truncated: true };
  }

  getLastLineBytes(): number {
    return this.#log.lastLineBytes;
  }
}
