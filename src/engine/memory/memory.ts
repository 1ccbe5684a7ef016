import { existsSync, readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Engine } from '../engine.ts';
import { messageOf } from '../errors.ts';
import type { Feed } from '../feeds/feed.ts';
import { expandHome } from '../folders.ts';
import { within } from '../patience.ts';
import { DAY_MS } from '../text/units.ts';
import { Learning } from './learning.ts';
import type { Search } from './library/finder.ts';
import { placeOf } from './place.ts';
import type { Remote } from './remote/remote.ts';
import { type Hit, KINDS, type Place, type Sighting } from './types.ts';

/** How long a write waits for PostgreSQL and the embeddings endpoint. It is safe on this machine either way. */
const PUBLISHING_MS = 2000;
const UPKEEP_EVERY_MS = DAY_MS / 24;

/** What is known: records, triplets and chat history. The store and the ranker are in the worker thread. */
export class Memory {
  readonly learning: Learning;
  /** While this says so, the thread is kept for the prompt's search. */
  isPromptNear: () => boolean = () => false;
  readonly #engine: Engine;
  readonly #told = new Set<string>();
  readonly #remotes = new Map<string, Promise<Remote>>();
  #remoteSettings = '';
  #place: Place | undefined;
  #upkeptAt = 0;

  constructor(engine: Engine) {
    this.#engine = engine;
    this.learning = new Learning(engine);
    engine.store.thread.needs.push(() => this.isPromptNear());
  }

  get place(): Place {
    if (this.#place?.root !== this.#engine.root) this.#place = placeOf(this.#engine.root);
    return this.#place;
  }

  /** False where there cannot be anything to find, so that a new user's start opens no database. */
  get mayHoldAny(): boolean {
    const { store, settings } = this.#engine;
    const holdsAny = (folder: string): boolean =>
      existsSync(folder) &&
      readdirSync(folder, { withFileTypes: true }).some(
        (entry) => !entry.isDirectory() || readdirSync(join(folder, entry.name)).length,
      );
    return store.exists || Boolean(settings.values.memory.postgres_url) || this.#sessionFolders().some(holdsAny);
  }

  get kinds(): Search['kinds'] {
    return KINDS.filter((kind) => kind !== 'chat' || this.#engine.settings.values.memory.history === 'on');
  }

  /** Resolves once every session of the project can be searched. */
  async index(place = this.place): Promise<void> {
    const { store, isClosing } = this.#engine;
    if (isClosing || !this.kinds.includes('chat')) return;
    await store.thread.call('indexSessions', { project: place.project, folders: this.#sessionFolders() });
  }

  /** Indexes in the background, if there can be anything to index. */
  async catchUp(): Promise<void> {
    try {
      if (this.mayHoldAny) await this.index();
    } catch (error) {
      this.report(error);
    }
  }

  /** Starts the thread, for a prompt that is on its way. */
  wake(cwd = this.#engine.root): void {
    const { store, isClosing } = this.#engine;
    // A real search reports what is wrong.
    if (!store.thread.isOpen && store.exists && !isClosing) store.thread.call('rehearse', cwd).catch(() => {});
  }

  /** Undefined unless embeddings or PostgreSQL are set up. */
  remote(place = this.place): Promise<Remote> | undefined {
    const { postgres_url, embeddings } = this.#engine.settings.values.memory;
    const settings = JSON.stringify([postgres_url, embeddings]);
    if (settings !== this.#remoteSettings) this.#closeRemotes();
    this.#remoteSettings = settings;
    if ((!postgres_url && !embeddings.url) || this.#engine.isClosing) return undefined;
    const remote =
      this.#remotes.get(place.project) ??
      import('./remote/remote.ts').then(({ Remote }) => new Remote(this.#engine, place));
    this.#remotes.set(place.project, remote);
    return remote;
  }

  /** `patienceMs` is how long to wait for indexing and the network before answering with what there is. */
  async search(
    search: Search,
    patienceMs: number,
    signal: AbortSignal,
  ): Promise<{ results: Hit[]; isComplete: boolean }> {
    const { store, secrets } = this.#engine;
    const indexing = search.kinds.includes('chat') ? this.index(search.place) : Promise.resolve();
    const nearest = this.remote(search.place)?.then((remote) => remote.nearest(search.query));
    const [isComplete = false, near] = await Promise.all([
      within(
        patienceMs,
        indexing.catch((error) => this.report(error)).then(() => true),
        signal,
      ),
      nearest && within(patienceMs, nearest, signal),
    ]);
    return { results: secrets.fresh().data(await store.thread.call('findMemories', { ...search, near })), isComplete };
  }

  /** Takes what other machines have stored, if that is quick. */
  async pull(place = this.place): Promise<void> {
    const remote = await this.remote(place);
    if (remote) await within(PUBLISHING_MS, remote.exchange());
  }

  /** After any write. Gives whether PostgreSQL has it, or undefined if there is none. */
  async changed(place = this.place): Promise<boolean | undefined> {
    const { store, settings } = this.#engine;
    store.bells.ring('memory');
    void this.upkeep();
    const publishing = this.remote(place)?.then((remote) => remote.publish());
    const isShared = publishing && (await within(PUBLISHING_MS, publishing));
    return settings.values.memory.postgres_url ? (isShared ?? false) : undefined;
  }

  noteRecalled(hits: { kind: string; id: string }[], place = this.place): void {
    const { thread, bells } = this.#engine.store;
    const ids = hits.flatMap(({ kind, id }) => (kind === 'triplet' ? id : []));
    if (ids.length)
      thread.call('noteRecalled', { place, ids }).then(
        () => bells.ring('memory'),
        (error) => this.report(error),
      );
  }

  /** The triplets that were last learned or recalled, newest first. */
  sightings(): Feed<Sighting[] | undefined> {
    const { store, secrets } = this.#engine;
    let last: Sighting[] = [];
    // A change to a file may make one stale.
    return store.watch(['memory', 'changes'], async () => {
      const latest = secrets.known().data(await store.thread.call('sightings', this.place));
      if (JSON.stringify(latest) !== JSON.stringify(last)) last = latest;
      return last;
    });
  }

  /** Prunes, if a day has passed since any process did. */
  async upkeep(): Promise<void> {
    const { store, isClosing } = this.#engine;
    if (isClosing || Date.now() - this.#upkeptAt < UPKEEP_EVERY_MS) return;
    this.#upkeptAt = Date.now();
    const pruned = await store.thread.call('pruneFacts', 'if due').catch((error) => this.report(error));
    if (pruned?.id) store.bells.ring('memory');
  }

  /** For a failure in the background. Each is told once, and none stops a turn. */
  report(error: unknown): undefined {
    const message = this.#engine.secrets.known().text(`Memory: ${messageOf(error)}`);
    if (!this.#told.has(message) && !this.#engine.isClosing) this.#engine.warnings.add(message);
    this.#told.add(message);
  }

  close(): void {
    this.#closeRemotes();
    this.learning.close();
  }

  #closeRemotes(): void {
    for (const remote of this.#remotes.values()) void remote.then((opened) => opened.close());
    this.#remotes.clear();
  }

  #sessionFolders(): string[] {
    const { agentDir, project, agents } = this.#engine;
    const usual = join(agentDir, 'sessions');
    const chosen = [project.sessionDir, agents.conversation?.session?.sessionManager.getSessionDir()];
    const others = chosen.flatMap((folder) => (folder ? resolve(project.cwd, expandHome(folder)) : []));
    return this.kinds.includes('chat')
      ? [...new Set([usual, ...others.filter((folder) => resolve(folder, '..') !== usual)])]
      : [];
  }
}
