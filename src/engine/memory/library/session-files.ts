// Finding and opening session files, and telling whether one has changed.
import { closeSync, openSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { attempt } from '../../errors.ts';
import { digest } from '../statement.ts';
import { readAt } from './session-lines.ts';

const SEAM_BYTES = 256;

const namesIn = (folder: string): string[] => attempt(() => readdirSync(folder)) ?? [];

export function sessionFilesIn(folder: string, depth = 1): string[] {
  return namesIn(folder).flatMap((name) =>
    name.endsWith('.jsonl') ? join(folder, name) : depth ? sessionFilesIn(join(folder, name), depth - 1) : [],
  );
}

/** A file that has gone or cannot be read is passed over. */
export function reading<Result>(path: string, work: (file: number) => Result): Result | undefined {
  const file = attempt(() => (statSync(path).isFile() ? openSync(path, 'r') : undefined));
  if (file === undefined) return undefined;
  try {
    return work(file);
  } finally {
    closeSync(file);
  }
}

export const stampOf = ({ size, mtimeMs }: { size: number; mtimeMs: number }): string => `${size} ${mtimeMs}`;
export const seamOf = (file: number, position: number): string =>
  digest(readAt(file, Math.max(0, position - SEAM_BYTES), Math.min(position, SEAM_BYTES)));
