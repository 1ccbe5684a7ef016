import { setTimeout as sleep } from 'node:timers/promises';
import { isAlive, listProcesses, type ProcessEntry } from './process-table.ts';

const GRACE_MS = 2000;
const POLL_MS = 20;
const KILL_ROUNDS = 25;

/** Enough to find a command's processes, even from another process and long after its shell has gone. */
export interface TreeRoot {
  pid: number;
  born: string;
  tag: string;
}

/**
 * The roots and what carries their tags, the process groups of those, and all their descendants.
 * The tag finds a daemon that left the group; the group finds a child that cleared its environment.
 */
export function membersOf(roots: readonly TreeRoot[]): ProcessEntry[] {
  const all = listProcesses().filter(({ pid }) => pid !== process.pid);
  const tags = new Set(roots.map(({ tag }) => tag));
  const tagged = all.filter((entry) => tags.has(entry.tag() ?? ''));
  // A number may since have gone to a stranger, so a group counts only through a member that is surely ours.
  const certain = [
    ...tagged,
    ...all.filter((entry) => roots.some(({ pid, born }) => pid === entry.pid && born === entry.born)),
  ];
  const groups = new Set(certain.map(({ group }) => group));
  const members = new Set(all.filter(({ group }) => groups.has(group)));
  const children = Map.groupBy(all, ({ parent }) => parent);
  for (const member of members) for (const child of children.get(member.pid) ?? []) members.add(child);
  return [...members];
}

/** Sends a signal to a process, or to a group if `pid` is negative. False if it has gone. */
export function signal(pid: number, name: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, name);
  } catch {
    return false;
  }
}

/** SIGTERM to every member, and SIGKILL to whatever is left after the grace period. Gives how many there were. */
export async function endTrees(roots: readonly TreeRoot[], graceMs: number = GRACE_MS): Promise<number> {
  const members = roots.length ? membersOf(roots) : [];
  if (members.length === 0) return 0;
  for (const { pid } of members) {
    signal(pid, 'SIGTERM');
    signal(pid, 'SIGCONT');
  }
  for (const deadline = performance.now() + graceMs; performance.now() < deadline && members.some(isAlive); ) {
    await sleep(POLL_MS);
  }
  // Looks again each round, for whatever was forked in the meantime.
  for (let round = 0; round < KILL_ROUNDS; round++) {
    const left = [...members.filter(isAlive), ...membersOf(roots)];
    if (left.length === 0) break;
    for (const { pid } of left) signal(pid, 'SIGKILL');
    await sleep(POLL_MS);
  }
  return members.length;
}
