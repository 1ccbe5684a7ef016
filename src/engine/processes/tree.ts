import { setTimeout as sleep } from 'node:timers/promises';
import { isAlive, listProcesses, type ProcessEntry, TAG_VARIABLE } from './process-table.ts';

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
 * The roots' process groups with their descendants, and the daemons that left those but carry a tag.
 * A daemon that hosts terminals, as tmux does, is spared: the person may be working in one.
 */
export function membersOf(roots: readonly TreeRoot[]): ProcessEntry[] {
  const all = listProcesses().filter(({ pid }) => pid !== process.pid);
  const [groups, children] = [Map.groupBy(all, ({ group }) => group), Map.groupBy(all, ({ parent }) => parent)];
  const treeOf = (entry: ProcessEntry): ProcessEntry[] => {
    const tree = new Set(groups.get(entry.group));
    for (const member of tree) for (const child of children.get(member.pid) ?? []) tree.add(child);
    return [...tree];
  };
  const trees = all.map((entry) => {
    // A number may since have gone to a stranger, so a group counts only through a member that is surely ours.
    if (roots.some(({ pid, born }) => pid === entry.pid && born === entry.born)) return treeOf(entry);
    const tag = entry.variable(TAG_VARIABLE);
    const root = roots.find((root) => root.tag === tag);
    const tree = root ? treeOf(entry) : [];
    return entry.group !== root?.pid && tree.some(({ hasTerminal }) => hasTerminal) ? [] : tree;
  });
  return [...new Set(trees.flat())];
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
