import { basename } from 'node:path';
import type { Blobs } from './blobs.ts';
import type { History } from './history.ts';
import { CLOCK_SLACK_MS } from './listing.ts';
import type { Snapshot } from './scanner.ts';
import { type Change, type Doubt, isSame, type Version } from './types.ts';

/** A call that may change files: one known file, or anything, going by `text`, its command or input. */
export type Subject = { agent: string; root: string } & ({ path: string } | { text: string });

interface Open {
  subject: Subject;
  before: Snapshot | Version | null | undefined;
  openedAt: number;
  lastChange: number;
  /** Other agents' calls that ran at the same time. */
  beside: Open[];
}

const LONG_CALL_MS = 3000;

type Difference = Pick<Change, 'path' | 'before' | 'after'>;

const names = ({ subject }: Open, path: string): boolean =>
  'path' in subject ? subject.path === path : subject.text.includes(basename(path));

function differences(before: Snapshot, after: Snapshot, openedAt: number): Difference[] {
  const found: Difference[] = [];
  let inodes: Set<number> | undefined;
  for (const [path, seen] of after) {
    const was = before.get(path);
    if (was === seen || !seen.version) continue;
    if (was) {
      if (was.version && !isSame(was.version, seen.version))
        found.push({ path, before: was.version, after: seen.version });
      continue;
    }
    // An old file that has only come into view, as when it is no longer ignored, must never be deleted by an undo.
    inodes ??= new Set(Array.from(before.values(), ({ version, ino }) => (version ? ino : -1)));
    if (seen.bornAt >= openedAt - CLOCK_SLACK_MS || inodes.has(seen.ino))
      found.push({ path, before: null, after: seen.version });
  }
  for (const [path, { version }] of before)
    if (version && !after.has(path)) found.push({ path, before: version, after: null });
  return found;
}

/** Finds what each call changed, by a look before it and one after, less what others changed in between. */
export class Watches {
  readonly #open = new Map<number, Open>();
  readonly #blobs: Blobs;
  readonly #history: History;
  readonly #scan: (root: string) => Promise<Snapshot>;
  #lastId = 0;

  constructor(blobs: Blobs, history: History, scan: (root: string) => Promise<Snapshot>) {
    [this.#blobs, this.#history, this.#scan] = [blobs, history, scan];
  }

  async open(subject: Subject): Promise<number> {
    const { lastChange } = this.#history;
    const before = 'path' in subject ? this.#blobs.capture(subject.path) : await this.#scan(subject.root);
    const beside = [...this.#open.values()].filter(
      (other) => other.subject.agent !== subject.agent && other.subject.root === subject.root,
    );
    const watch: Open = { subject, before, openedAt: Date.now(), lastChange, beside };
    for (const other of beside) other.beside.push(watch);
    this.#open.set(++this.#lastId, watch);
    return this.#lastId;
  }

  async close(id: number): Promise<Change[]> {
    const watch = this.#open.get(id);
    this.#open.delete(id);
    if (!watch) return [];
    const { subject } = watch;
    const found = await this.#differences(watch);
    const running = watch.beside.filter((other) => [...this.#open.values()].includes(other));
    // Or each finished watch would keep all earlier ones, with their snapshots.
    [watch.before, watch.beside] = [undefined, []];
    if (found.length === 0) return [];

    const isLong = Date.now() - watch.openedAt > LONG_CALL_MS;
    const doubt: Doubt = running.some((other) => 'text' in other.subject) ? 'agent' : isLong ? 'person' : '';
    const meanwhile = Map.groupBy(this.#history.changesAfter(watch.lastChange), ({ path }) => path);
    return found.flatMap(({ path, before, after }) => {
      for (const other of meanwhile.get(path) ?? []) {
        if (isSame(other.before, before)) before = other.after;
        else if (isSame(other.after, after)) after = other.before;
      }
      const isTheirs = !names(watch, path) && running.some((other) => names(other, path));
      if (isTheirs || isSame(before, after)) return [];
      return { path, agent: subject.agent, before, after, doubt: names(watch, path) ? '' : doubt };
    });
  }

  async #differences({ subject, before, openedAt }: Open): Promise<Difference[]> {
    if ('text' in subject) return differences(before as Snapshot, await this.#scan(subject.root), openedAt);
    const after = this.#blobs.capture(subject.path);
    return before === undefined || after === undefined
      ? []
      : [{ path: subject.path, before: before as Version | null, after }];
  }
}
