import { type ChildProcess, spawn } from 'node:child_process';
import { rmSync } from 'node:fs';
import type { Socket } from 'node:net';
import { basename } from 'node:path';
import { LAUNCHER } from '../paths.ts';
import { sql } from '../store/sql.ts';
import type { Store } from '../store/store.ts';
import { bornAt, isAlive, TAG_VARIABLE } from './process-table.ts';
import { endTrees, type TreeRoot } from './tree.ts';

export const FOLDER_PREFIX = 'custom-pi-processes-';

interface Row extends TreeRoot {
  owner_pid: number;
  owner_born: string;
  folder: string;
}

/** Ends the processes, and removes the logs, of every custom-pi that died without doing so. Gives how many. */
export async function sweepOrphans(store: Store): Promise<number> {
  const rows = await store.query<Row>(sql`SELECT * FROM process_groups`);
  const orphans = rows.filter((row) => !isAlive({ pid: row.owner_pid, born: row.owner_born }));
  if (orphans.length === 0) return 0;
  const ended = await endTrees(orphans);
  for (const { folder } of orphans) {
    if (basename(folder).startsWith(FOLDER_PREFIX)) rmSync(folder, { recursive: true, force: true });
  }
  await store.transaction(orphans.map(({ tag }) => sql`DELETE FROM process_groups WHERE tag = ${tag}`));
  return ended;
}

/**
 * Writes this process's groups down, so that they can be ended if it is killed outright. A waiting
 * shell sweeps as soon as that happens; if the shell is killed too, the next start does.
 */
export class OrphanGuard {
  readonly #store: Store;
  readonly #agentDir: string;
  readonly #tags = new Set<string>();
  #watchdog: ChildProcess | undefined;

  constructor(store: Store, agentDir: string) {
    this.#store = store;
    this.#agentDir = agentDir;
  }

  async record({ tag, pid, born }: TreeRoot, folder: string): Promise<void> {
    if (this.#tags.has(tag)) return;
    this.#tags.add(tag);
    this.#watchdog ??= this.#startWatchdog();
    await this.#store.query(
      sql`INSERT INTO process_groups VALUES (${tag}, ${pid}, ${born}, ${process.pid}, ${bornAt(process.pid)}, ${folder})`,
    );
  }

  async release(roots: readonly TreeRoot[]): Promise<void> {
    const recorded = roots.filter(({ tag }) => this.#tags.delete(tag));
    if (recorded.length === 0) return;
    if (this.#tags.size === 0) {
      this.#watchdog?.stdin?.end('\n');
      this.#watchdog = undefined;
    }
    await this.#store.transaction(recorded.map(({ tag }) => sql`DELETE FROM process_groups WHERE tag = ${tag}`));
  }

  /** `read` fails when the pipe closes with no line sent, which only this process's death does. */
  #startWatchdog(): ChildProcess {
    const watchdog = spawn('/bin/sh', ['-c', 'read -r _ || exec "$@"', 'sh', process.execPath, LAUNCHER, '--sweep'], {
      cwd: '/',
      env: { ...process.env, PI_CODING_AGENT_DIR: this.#agentDir, [TAG_VARIABLE]: undefined },
      stdio: ['pipe', 'ignore', 'ignore'],
      detached: true,
    });
    // Without it there is still the next start's sweep.
    watchdog.on('error', () => {}).unref();
    (watchdog.stdin as Socket | null)?.on('error', () => {}).unref();
    return watchdog;
  }
}
