import { randomUUID } from 'node:crypto';
import { constants, openSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** The two ends of a real pipe, which has no name any more. */
export interface Fifo {
  readEnd: number;
  writeEnd: number;
}

/** Node cannot make one, and starting `mkfifo` costs as much as starting the command, so it makes several. */
const BATCH = 8;

const spare: Fifo[] = [];
let making: Promise<void> | undefined;

async function makeBatch(): Promise<void> {
  const { execa } = await import('execa');
  const paths = Array.from({ length: BATCH }, () => join(tmpdir(), `custom-pi-${randomUUID()}`));
  try {
    await execa('mkfifo', ['-m', '600', ...paths], { stdin: 'ignore', stdout: 'ignore' });
    for (const path of paths) {
      const readEnd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
      spare.push({ readEnd, writeEnd: openSync(path, constants.O_WRONLY) });
    }
  } finally {
    for (const path of paths) rmSync(path, { force: true });
  }
}

export async function stockFifos(count: number): Promise<void> {
  while (spare.length < count) {
    making ??= makeBatch().finally(() => {
      making = undefined;
    });
    await making;
  }
}

export async function takeFifos(count: number): Promise<Fifo[]> {
  while (spare.length < count) await stockFifos(count);
  return spare.splice(0, count);
}
