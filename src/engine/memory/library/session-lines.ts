// Reads what people and models said out of Pi's session files, which may be huge, torn or still growing.
import { readSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { cut } from '../../search/excerpt.ts';
import { ownWords, textOf } from '../../text/message.ts';
import { KiB, MiB } from '../../text/units.ts';
import type { Chat } from '../types.ts';

export interface Said {
  entryId: string;
  role: Chat['role'];
  at: number;
  text: string;
}

const BLOCK = 256 * KiB;
/** Room for a message with pictures in it. */
const LONGEST_LINE = 64 * MiB;
const LONGEST_MESSAGE = 256 * KiB;
const PART = 1200;
const NEWLINE = 0x0a;
/** Most of a session's bytes are in these, and their first bytes say so. */
const NOT_SPEECH = /"message":\{"role":"(?:toolResult|system|bashExecution)"/;

const shared = Buffer.allocUnsafe(BLOCK);

export function readAt(file: number, position: number, length: number): Buffer {
  const bytes = length <= BLOCK ? shared : Buffer.allocUnsafe(length);
  return bytes.subarray(0, readSync(file, bytes, 0, length, position));
}

/** Where the line that goes on at `position` ends, or the file does. */
function lineEnd(file: number, from: number): number {
  for (let position = from; ; position += BLOCK) {
    const block = readAt(file, position, BLOCK);
    const found = block.indexOf(NEWLINE);
    if (found >= 0 || block.length < BLOCK) return position + (found < 0 ? block.length : found + 1);
  }
}

// biome-ignore lint/suspicious/noExplicitAny: a line may hold anything
function parsed(line: Buffer): any {
  if (NOT_SPEECH.test(line.toString('latin1', 0, 200))) return undefined;
  try {
    return JSON.parse(line.toString().trim());
  } catch {
    return undefined;
  }
}

/** The entries of a block's worth of lines, and where the next begin. A last line that is not whole yet is left. */
function entriesAt(file: number, position: number): { entries: unknown[]; next: number } {
  let block = readAt(file, position, BLOCK);
  if (block.length === BLOCK && !block.includes(NEWLINE)) {
    const isSpeech = !NOT_SPEECH.test(block.toString('latin1', 0, 200));
    const end = lineEnd(file, position + BLOCK);
    if (!isSpeech || end - position > LONGEST_LINE) return { entries: [], next: end };
    block = readAt(file, position, end - position);
  }
  const entries: unknown[] = [];
  let start = 0;
  for (let end = block.indexOf(NEWLINE); end >= 0; end = block.indexOf(NEWLINE, start)) {
    entries.push(parsed(block.subarray(start, end)));
    start = end + 1;
  }
  const last = start === 0 && parsed(block);
  return last ? { entries: [last], next: position + block.length } : { entries, next: position + start };
}

/** Undefined until the file has one. A folder of another system, such as `C:\work`, is no project's here. */
export function headerOf(file: number): { id: string; cwd: string } | undefined {
  const [first = ''] = readAt(file, 0, 8 * KiB)
    .toString()
    .trimStart()
    .split('\n', 1);
  const { type, id, cwd } = Object(parsed(Buffer.from(first)));
  return type === 'session' && typeof cwd === 'string' && isAbsolute(cwd) ? { id: String(id), cwd } : undefined;
}

function saidIn(entry: unknown): Said | [] {
  const { type, id, timestamp, message, summary } = Object(entry);
  const role = type === 'compaction' || type === 'branch_summary' ? 'summary' : type === 'message' && message?.role;
  if (role !== 'user' && role !== 'assistant' && role !== 'summary') return [];
  const text = ownWords(textOf(role === 'summary' ? summary : message.content));
  const at = new Date(timestamp).getTime() || 0;
  return text ? { entryId: String(id ?? ''), role, at, text: cut(text, 0, LONGEST_MESSAGE) } : [];
}

export function saidAt(file: number, position: number): { said: Said[]; next: number } {
  const { entries, next } = entriesAt(file, position);
  return { said: entries.flatMap(saidIn), next };
}

/** A long message in parts, each cut at the widest gap near its end. */
export function partsOf(text: string): string[] {
  const parts: string[] = [];
  let rest = text;
  while (rest.length > PART * 1.25) {
    const start = cut(rest, 0, PART);
    const gap = ['\n\n', '\n', '. ', '。', ' '].map((mark) => start.lastIndexOf(mark) + 1).find((at) => at > PART / 2);
    parts.push(start.slice(0, gap).trim());
    rest = rest.slice(gap ?? start.length).trimStart();
  }
  return [...parts, rest];
}
