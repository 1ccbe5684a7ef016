import { createHash } from 'node:crypto';
import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Stop } from './feeds/feed.ts';
import { realPath } from './folders.ts';
import { runFolder } from './paths.ts';
import { isLiveOwner, thisOwner } from './processes/process-table.ts';

const PATIENCE_MS = 15_000;

/**
 * Makes this process the only one that may write a file, or gives undefined if another is. Each
 * claimant signs in before it looks for others, so two can both lose but never both win. A dead
 * process's claim counts for nothing at once, with no time to wait out.
 */
export function claim(agentDir: string, path: string): Stop | undefined {
  const folder = join(runFolder(agentDir), 'locks');
  const name = createHash('sha256').update(realPath(path)).digest('hex').slice(0, 32);
  const mine = `${name} ${thisOwner()}`;
  const release = (): void => rmSync(join(folder, mine), { force: true });
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  writeFileSync(join(folder, mine), '', { mode: 0o600 });
  for (const other of readdirSync(folder).filter((entry) => entry !== mine)) {
    if (!isLiveOwner(other.slice(name.length + 1))) rmSync(join(folder, other), { force: true });
    else if (other.startsWith(name)) return void release();
  }
  return release;
}

/** Does some work, which must not wait for anything, while no other process may write the file. */
export async function withClaim<Result>(agentDir: string, path: string, work: () => Result): Promise<Result> {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(Math.random() * 20)) {
    const release = claim(agentDir, path);
    if (!release) continue;
    try {
      return work();
    } finally {
      release();
    }
  }
  throw new Error(`Another custom-pi has been writing ${path} for too long. Try again.`);
}
