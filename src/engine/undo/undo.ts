import type { Agent } from '../agents/agent.ts';
import type { Engine } from '../engine.ts';
import { messageOf } from '../errors.ts';
import type { Feed } from '../feeds/feed.ts';
import { shortPath } from '../folders.ts';
import { oneLine } from '../text/escapes.ts';
import type { Thread } from '../thread.ts';
import type { Applied, Change, Checkpoint, Target, TurnInfo } from './types.ts';

const LONGEST_TASK = 200;
const LISTED_TURNS = 50;
/** How long what is known of a project's files is kept after the last tool call. */
const WARM_MS = 15 * 60_000;

export interface Watch {
  /** The second look is not waited for. It comes before any later call's first. */
  end(): void;
}

/** A file that a turn made, changed or deleted. */
export interface WorkProduct {
  path: string;
  action: 'create' | 'modify' | 'delete';
  agent: string;
  size: number;
  /** Names of its contents, for `change_diff`. Empty where there was no file. */
  before: string;
  after: string;
}

export interface TurnSummary {
  id: number;
  at: string;
  session: string;
  agent: string;
  task: string;
  undone: boolean;
  files: WorkProduct[];
}

function productOf({ path, agent, before, after }: Change, root: string): WorkProduct {
  const action = !before ? 'create' : after ? 'modify' : 'delete';
  return {
    path: shortPath(path, root),
    action,
    agent,
    size: after?.size ?? 0,
    before: before?.hash ?? '',
    after: after?.hash ?? '',
  };
}

/** Records what each call does to files, and takes it back. The work is `recorder.ts`'s, in the store's thread. */
export class Undo {
  readonly thread: Thread;
  readonly #engine: Engine;
  readonly #told = new Set<string>();
  /** When an agent last used a tool in each project. */
  readonly #usedAt = new Map<string, number>();
  #watching = 0;
  #prunedOn = '';

  constructor(engine: Engine) {
    this.#engine = engine;
    this.thread = engine.store.thread;
    this.thread.needs.push(
      () =>
        this.#watching > 0 ||
        engine.agents.conversation?.session?.isIdle === false ||
        [...this.#usedAt.keys()].some((root) => this.#isWarm(root)),
    );
  }

  /** Takes a project's first look, which is the slow one, in the background. Without `copies` it reads no file. */
  prepare(root: string, copies: boolean): void {
    if (!this.#isWarm(root)) this.thread.call('prepare', { root, copies }).catch(() => {});
    if (copies) this.#usedAt.set(root, Date.now());
  }

  /** Takes the look before a call. If that fails the call still runs, and the person is told that it is not covered. */
  async watch(agent: Agent, subject: { path: string } | { text: string }): Promise<Watch | undefined> {
    const { root } = agent;
    if ('text' in subject) this.#usedAt.set(root, Date.now());
    const [project, turn] = [this.#engine.root, { ...this.#fit(agent.turn), at: Date.now() }];
    const id = await this.thread
      .call('open', { ...subject, agent: agent.name, root })
      .catch((error) => this.#tell(root, error));
    if (id === undefined) return undefined;
    this.#watching++;
    return {
      end: () =>
        void this.thread
          .call('close', { id, project, turn })
          .then((changed) => changed && this.#changed())
          .catch((error) => this.#tell(root, error))
          .finally(() => this.#watching--),
    };
  }

  async apply(target: Target, by: TurnInfo, paths?: string[]): Promise<Applied[]> {
    const applied = await this.thread.call('apply', { target, paths, by: this.#fit(by) });
    this.#changed();
    return applied;
  }

  async turns(limit = LISTED_TURNS): Promise<TurnSummary[]> {
    const { root } = this.#engine;
    const turns = await this.thread.call('turns', { project: root, limit });
    return turns.map(({ id, at, session, agent, task, reverted, files }) => ({
      id,
      at: new Date(at).toISOString(),
      session,
      agent,
      task,
      undone: reverted === 1,
      files: files.map((file) => productOf(file, root)),
    }));
  }

  feed(): Feed<TurnSummary[] | undefined> {
    return this.#engine.store.watch('changes', () => this.turns());
  }

  /** Saves the project's files, and the place that the conversation has reached. */
  async checkpoint(label: string, automatic = false): Promise<Checkpoint> {
    const { root, agents, secrets } = this.#engine;
    const entries = agents.conversation?.session?.sessionManager;
    const saved = await this.thread.call('checkpoint', {
      project: root,
      label: oneLine(secrets.fresh().text(label)).slice(0, LONGEST_TASK),
      automatic: automatic ? 1 : 0,
      session_file: entries?.getSessionFile() ?? '',
      entry: entries?.getLeafId() ?? '',
    });
    this.#changed();
    return saved;
  }

  #isWarm(root: string): boolean {
    return Date.now() - (this.#usedAt.get(root) ?? 0) < WARM_MS;
  }

  #fit(turn: TurnInfo): TurnInfo {
    return { ...turn, task: oneLine(this.#engine.secrets.known().text(turn.task)).slice(0, LONGEST_TASK) };
  }

  #changed(): void {
    this.#engine.store.bells.ring('changes');
    const today = new Date().toDateString();
    if (today !== this.#prunedOn && !this.#engine.isClosing) void this.thread.call('prune', undefined).catch(() => {});
    this.#prunedOn = today;
  }

  #tell(root: string, error: unknown): undefined {
    if (!this.#told.has(root))
      this.#engine.warnings.add(`Undo cannot follow what commands do in ${root}: ${messageOf(error)}.`);
    this.#told.add(root);
  }
}
