import type { Sink } from '../processes/pipe.ts';

export const placeholder = (label: string): string => `[redacted:${label}]`;
export const PLACEHOLDER = /\[redacted:([\w.:-]+)\]/g;

interface Needle {
  bytes: Buffer;
  replacement: Buffer;
}

interface Redacted {
  safe: Buffer;
  /** An end that more bytes could turn into a secret. */
  held?: Buffer;
  count?: number;
}

const WIDEST_WINDOW = 32;
const ESCAPE = 0x1b;
const STYLE = /\x1b\[[\d;:]*[mK]/g;

const pairAt = (bytes: Buffer, end: number): number => ((bytes[end - 1] as number) << 8) | (bytes[end] as number);

/**
 * Replaces known values, each two bytes or longer, with placeholders. The search skips ahead by pairs
 * of bytes (Wu and Manber), so a flood of output costs about the same however many values there are.
 */
export class Redactor {
  readonly #window: number;
  readonly #longest: number = 0;
  readonly #skips: Uint8Array;
  readonly #byPair = new Map<number, Needle[]>();
  readonly #byFirstByte: Needle[][] = [];

  /** Takes each value's label. */
  constructor(labels: ReadonlyMap<string, string>) {
    const needles = Array.from(labels, ([value, label]) => ({
      bytes: Buffer.from(value),
      replacement: Buffer.from(placeholder(label)),
    })).sort((a, b) => b.bytes.length - a.bytes.length);
    this.#longest = needles[0]?.bytes.length ?? 0;
    this.#window = Math.min(WIDEST_WINDOW, needles.at(-1)?.bytes.length ?? 0);
    this.#skips = new Uint8Array(needles.length ? 0x10000 : 0).fill(this.#window - 1);
    for (const needle of needles) {
      for (let end = 1; end < this.#window; end++) {
        const pair = pairAt(needle.bytes, end);
        this.#skips[pair] = Math.min(this.#skips[pair] as number, this.#window - 1 - end);
      }
      const [pair, first] = [pairAt(needle.bytes, this.#window - 1), needle.bytes[0] as number];
      this.#byPair.set(pair, [...(this.#byPair.get(pair) ?? []), needle]);
      this.#byFirstByte[first] = [...(this.#byFirstByte[first] ?? []), needle];
    }
  }

  /** With `unfinished`, an end that more text could turn into a secret is left off. */
  text(text: string, unfinished = false): string {
    if (this.#longest === 0) return text;
    const bytes = Buffer.from(text);
    const { safe } = this.bytes(bytes, unfinished);
    return safe === bytes ? text : safe.toString();
  }

  /** Redacts every string in some data. What has no secret in it is returned as it is, not copied. */
  data<Data>(data: Data, unfinished = false, parents: unknown[] = []): Data {
    if (typeof data === 'string') return this.text(data, unfinished) as Data;
    if (this.#longest === 0 || typeof data !== 'object' || data === null || parents.includes(data)) return data;
    if (ArrayBuffer.isView(data) || ('type' in data && data.type === 'image')) return data;
    const [before, lineage] = [Object.entries(data), [...parents, data]];
    const after = before.map(([key, value]) => [
      this.text(key),
      this.data(value, unfinished && key !== 'type', lineage),
    ]);
    if (after.every(([key, value], index) => key === before[index]?.[0] && value === before[index]?.[1])) return data;
    // A provider refuses reasoning whose signature no longer fits.
    const kept = after.filter(([key]) => key !== 'thinkingSignature');
    return (Array.isArray(data) ? after.map(([, value]) => value) : Object.fromEntries(kept)) as Data;
  }

  bytes(bytes: Buffer, unfinished: boolean): Redacted {
    if (this.#longest === 0) return { safe: bytes };
    // `grep --color` puts its colours in the middle of what it finds. Such output loses them, rather than the secret.
    const plain = bytes.includes(ESCAPE) && Buffer.from(bytes.toString('latin1').replace(STYLE, ''), 'latin1');
    const [asItIs, unstyled] = [this.#scan(bytes, unfinished), plain && this.#scan(plain, unfinished)];
    return unstyled && (unstyled.count ?? 0) > (asItIs.count ?? 0) ? unstyled : asItIs;
  }

  #scan(bytes: Buffer, unfinished: boolean): Redacted {
    const [window, skips] = [this.#window, this.#skips];
    const parts: Buffer[] = [];
    let from = 0;
    let hold = unfinished ? this.#possibleStart(bytes, 0) : bytes.length;
    for (let end = window - 1; end < bytes.length; ) {
      const pair = pairAt(bytes, end);
      const skip = skips[pair] as number;
      if (skip) {
        end += skip;
        continue;
      }
      const start = end - window + 1;
      if (start >= hold) break;
      const found = this.#byPair.get(pair)?.find((needle) => isAt(needle.bytes, bytes, start));
      end += found?.bytes.length ?? 1;
      if (!found) continue;
      parts.push(bytes.subarray(from, start), found.replacement);
      from = start + found.bytes.length;
      if (from > hold) hold = this.#possibleStart(bytes, from);
    }
    if (from === 0 && hold === bytes.length) return { safe: bytes };
    const rest = bytes.subarray(from, hold);
    return {
      safe: parts.length ? Buffer.concat([...parts, rest]) : rest,
      held: bytes.subarray(hold),
      count: parts.length / 2,
    };
  }

  /** Where the bytes end in the beginning of a value; their length if they do not. */
  #possibleStart(bytes: Buffer, from: number): number {
    for (let start = Math.max(from, bytes.length - this.#longest + 1); start < bytes.length; start++) {
      const length = bytes.length - start;
      const begins = ({ bytes: value }: Needle): boolean =>
        value.length > length && isAt(bytes.subarray(start), value, 0);
      if (this.#byFirstByte[bytes[start] as number]?.some(begins)) return start;
    }
    return bytes.length;
  }
}

function isAt(part: Buffer, whole: Buffer, start: number): boolean {
  for (let index = 0; index < part.length; index++) if (part[index] !== whole[start + index]) return false;
  return true;
}

export interface RedactingSink {
  write: Sink;
  /** Lets go of what was held back in case it began a secret. */
  end(): void;
}

/** Redacts a stream, however it is cut into chunks. */
export function redacting(current: () => Redactor, sink: Sink): RedactingSink {
  let waiting: Buffer | undefined;
  const pass = (bytes: Buffer, unfinished: boolean): void => {
    const { safe, held } = current().bytes(waiting ? Buffer.concat([waiting, bytes]) : bytes, unfinished);
    waiting = held?.length ? Buffer.from(held) : undefined;
    if (safe.length) sink(safe);
  };
  return { write: (bytes) => pass(bytes, true), end: () => waiting && pass(Buffer.alloc(0), false) };
}
