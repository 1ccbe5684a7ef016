import { existsSync, fstatSync, statSync } from 'node:fs';
import { setImmediate as turn } from 'node:timers/promises';
import type { Shelf } from '../../search/shelf.ts';
import type { Statements } from '../../store/statements.ts';
import { scrubKeys } from '../../vault/key-patterns.ts';
import type { Secrets } from '../../vault/secrets.ts';
import { placeOf } from '../place.ts';
import type { Projects } from './projects.ts';
import { reading, seamOf, sessionFilesIn, stampOf } from './session-files.ts';
import { headerOf, partsOf, saidAt } from './session-lines.ts';

/** A message's id is its file's number times this, plus its position, so that neighbours have neighbouring ids. */
export const STRIDE = 2 ** 22;

export interface Sessions {
  project: string;
  /** Each holds session files, or folders of them. */
  folders: string[];
}

export interface Progress {
  /** How many of the project's messages can be searched. */
  messages: number;
  /** Bytes of its sessions that are still to be read. */
  unread: number;
}

interface SessionFile {
  number: number;
  path: string;
  project: number;
  /** Its size and time when it had last been read to its end. */
  stamp: string;
  position: number;
  /** A hash of the bytes before `position`, which tells a file that grew from one that was rewritten. */
  seam: string;
  messages: number;
}

interface Work {
  done: Promise<void>;
  isRunning: boolean;
  restUntil: number;
  unread: number;
}

/** The thread answers nothing else meanwhile, and other processes wait for the lock. */
const SLICE_MS = 12;
/** A look for changes that takes longer than this is not made for every search. */
const QUICK_LOOK_MS = 3;
const LOOKS_APART = 50;
const LONGEST_REST_MS = 5000;
const LARGE_BACKLOG = 5000;
const MOST_DROPPED_AT_ONCE = 2000;

/** Keeps the index of a project's sessions up with their files, a slice at a time. Several processes may do so at once. */
export class History {
  readonly #sql: Statements;
  readonly #projects: Projects;
  readonly #secrets: Secrets;
  readonly #closing: AbortSignal;
  readonly #work = new Map<string, Work>();
  #sliceEnd = 0;

  constructor(sql: Statements, projects: Projects, secrets: Secrets, closing: AbortSignal) {
    [this.#sql, this.#projects, this.#secrets, this.#closing] = [sql, projects, secrets, closing];
  }

  progress(project: string): Progress {
    const messages = this.#projects.shelf(this.#projects.idOf(project), 'chat').size;
    return { messages, unread: Math.max(0, this.#work.get(project)?.unread ?? 0) };
  }

  async catchUp({ project, folders }: Sessions): Promise<Progress> {
    let work = this.#work.get(project);
    if (!work || (!work.isRunning && performance.now() >= work.restUntil)) {
      const begun = { done: Promise.resolve(), isRunning: true, restUntil: 0, unread: 0 };
      this.#work.set(project, begun);
      begun.done = this.#run(project, folders, begun).finally(() =>
        Object.assign(begun, { isRunning: false, unread: 0 }),
      );
      work = begun;
    }
    await work.done;
    return this.progress(project);
  }

  /** Takes a message out of the index, with its other parts and its copies in forks. Pi's files are left alone. */
  forget(project: number, id: number): boolean {
    const ids = this.#sql.values<number>(
      `DELETE FROM messages WHERE id IN (
         SELECT copy.id FROM messages AS one
         CROSS JOIN session_files AS own ON own.number = one.id / ${STRIDE}
         CROSS JOIN session_files AS file ON file.project = own.project AND one.at BETWEEN file.first_at AND file.last_at
         CROSS JOIN messages AS copy ON copy.id BETWEEN file.number * ${STRIDE} AND (file.number + 1) * ${STRIDE} - 1
         WHERE one.id = ? AND own.project = ? AND (copy.id = one.id OR (copy.entry = nullif(one.entry, '') AND copy.at = one.at))
       ) RETURNING id`,
      ...[id, project],
    );
    this.#projects.shelf(project, 'chat').remove(ids);
    return ids.length > 0;
  }

  async #run(path: string, folders: string[], work: Work): Promise<void> {
    const began = performance.now();
    this.#sliceEnd = began + SLICE_MS;
    await this.#discover(folders);
    const project = this.#projects.idOf(path);
    const changed = await this.#changedFiles(project);
    if (!changed) return;
    const lookMs = performance.now() - began;
    work.unread = changed.reduce((sum, { file, size }) => sum + Math.max(0, size - file.position), 0);

    const shelf = this.#projects.shelf(project, 'chat');
    const sizeBefore = shelf.size;
    const pending = changed.map(({ file }) => file);
    while (pending.length) {
      const rewritten = this.#indexSlice(pending, work);
      if (rewritten) {
        await this.#drop(rewritten);
        return this.#closing.aborted ? undefined : this.#run(path, folders, work);
      }
      if (pending.length && !(await this.#breathe())) return;
    }
    await this.#compactAfterBacklog(shelf, sizeBefore);
    if (lookMs > QUICK_LOOK_MS && !work.unread)
      work.restUntil = performance.now() + Math.min(lookMs * LOOKS_APART, LONGEST_REST_MS);
  }

  /** The project's files with something to read. Those that have gone are dropped. Undefined if the thread closes. */
  async #changedFiles(project: number): Promise<{ file: SessionFile; size: number }[] | undefined> {
    const files = this.#sql.rows<SessionFile>('SELECT * FROM session_files WHERE project = ? ORDER BY number', project);
    const changed: { file: SessionFile; size: number }[] = [];
    for (const file of files) {
      const now = existsSync(file.path) ? statSync(file.path, { throwIfNoEntry: false }) : undefined;
      if (!now) await this.#drop(file);
      else if (stampOf(now) !== file.stamp) changed.push({ file, size: now.size });
      if (performance.now() > this.#sliceEnd && !(await this.#breathe())) return undefined;
    }
    return changed;
  }

  /** Reads on for a slice, and takes finished files off `pending`. Stops at one that was rewritten, and gives it. */
  #indexSlice(pending: SessionFile[], work: Work): SessionFile | undefined {
    // One transaction for many small files, since each commit adds a segment to the index.
    const writes: (() => void)[] = [];
    let rewritten: SessionFile | undefined;
    while (pending.length && !rewritten && (!writes.length || performance.now() < this.#sliceEnd)) {
      const file = pending.shift() as SessionFile;
      const step = reading(file.path, (opened) => this.#read(file, opened));
      if (step === 'rewritten') rewritten = file;
      else if (step) {
        writes.push(step.write);
        work.unread -= step.file.position - file.position;
        if (!step.file.stamp) pending.unshift(step.file);
      }
    }
    this.#sql.writing(() => writes.map((write) => write()));
    return rewritten;
  }

  async #compactAfterBacklog(shelf: Shelf, sizeBefore: number): Promise<void> {
    if (shelf.size - sizeBefore <= Math.max(LARGE_BACKLOG, sizeBefore / 4)) return;
    while ((await this.#breathe()) && shelf.compact());
  }

  /** Lets other requests in. False once the thread is closing. */
  async #breathe(): Promise<boolean> {
    await turn();
    this.#sliceEnd = performance.now() + SLICE_MS;
    return !this.#closing.aborted;
  }

  /** Notes whose each new file is. Only its header can say: the names of Pi's folders are ambiguous. */
  async #discover(folders: string[]): Promise<void> {
    const known = new Set(this.#sql.values<string>('SELECT path FROM session_files'));
    const fresh = [...new Set(folders.flatMap((folder) => sessionFilesIn(folder)))].filter((path) => !known.has(path));
    const owners = new Map<string, string>();
    for (let next = 0; next < fresh.length; ) {
      const found: [string, string, string][] = [];
      do {
        const path = fresh[next++] as string;
        const header = reading(path, headerOf);
        if (header && !owners.has(header.cwd)) owners.set(header.cwd, placeOf(header.cwd).project);
        if (header) found.push([path, header.id, owners.get(header.cwd) as string]);
      } while (next < fresh.length && performance.now() < this.#sliceEnd);
      if (found.length) {
        const insert = 'INSERT OR IGNORE INTO session_files (path, session, project) VALUES (?, ?, ?)';
        this.#sql.writing(() =>
          found.map(([path, id, owner]) => this.#sql.run(insert, path, id, this.#projects.register(owner))),
        );
      }
      if (next < fresh.length && !(await this.#breathe())) return;
    }
  }

  /** Reads the next block of a file, and gives what will store it. */
  #read(before: SessionFile, opened: number): { file: SessionFile; write(): void } | 'rewritten' {
    if (before.position && seamOf(opened, before.position) !== before.seam) return 'rewritten';
    const state = fstatSync(opened);
    const { said, next } = saidAt(opened, before.position);
    const [shelf, redactor] = [this.#projects.shelf(before.project, 'chat'), this.#secrets.recent()];
    const first = before.number * STRIDE + before.messages;
    const parts = said
      .flatMap((one) => partsOf(scrubKeys(redactor.text(one.text))).map((text) => ({ ...one, text })))
      .slice(0, Math.max(0, STRIDE - before.messages - 100))
      .map((part, index) => ({ ...part, id: first + index, prepared: shelf.prepare(part.text) }));
    const stamp = next === before.position || next >= state.size ? stampOf(state) : '';
    const file = {
      ...before,
      position: next,
      seam: seamOf(opened, next),
      stamp,
      messages: before.messages + parts.length,
    };
    const times = parts.map(({ at }) => at);

    const write = (): void => {
      const isFirstHere = this.#sql.run(
        `UPDATE session_files SET position = ?, seam = ?, stamp = ?, messages = ?, first_at = min(first_at, ?), last_at = max(last_at, ?)
         WHERE number = ? AND position = ? AND seam = ?`,
        ...[next, file.seam, stamp, file.messages, Math.min(Number.MAX_SAFE_INTEGER, ...times), Math.max(0, ...times)],
        ...[before.number, before.position, before.seam],
      );
      if (!isFirstHere) return;
      const insert = this.#sql.prepared('INSERT INTO messages VALUES (?, ?, ?, ?, ?)');
      for (const { id, entryId, role, at, text } of parts) insert.run(id, entryId, role, at, text);
      shelf.add(parts);
    };
    return { file, write };
  }

  /** A session that was deleted is no longer recalled. */
  async #drop({ number, project }: SessionFile): Promise<void> {
    const dropSome = (): boolean => {
      // So that a crash half-way leaves a file that is dropped again, and nobody adds to it meanwhile.
      this.#sql.run("UPDATE session_files SET seam = 'dropped', stamp = '', position = 1 WHERE number = ?", number);
      const ids = this.#sql.values<number>(
        'DELETE FROM messages WHERE id IN (SELECT id FROM messages WHERE id BETWEEN ? AND ? LIMIT ?) RETURNING id',
        ...[number * STRIDE, (number + 1) * STRIDE - 1, MOST_DROPPED_AT_ONCE],
      );
      this.#projects.shelf(project, 'chat').remove(ids);
      if (ids.length < MOST_DROPPED_AT_ONCE) this.#sql.run('DELETE FROM session_files WHERE number = ?', number);
      return ids.length === MOST_DROPPED_AT_ONCE;
    };
    while (this.#sql.writing(dropSome) && (await this.#breathe()));
  }
}
