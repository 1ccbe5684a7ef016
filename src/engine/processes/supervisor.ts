import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { messageOf } from '../errors.ts';
import { Emitter } from '../feeds/feed.ts';
import type { Settings } from '../settings/schema.ts';
import type { Store } from '../store/store.ts';
import { counted, MiB } from '../text/units.ts';
import type { Secrets } from '../vault/secrets.ts';
import { type Command, type Exit, ProcessGroup } from './group.ts';
import { Job, type JobDetails } from './job.ts';
import { FOLDER_PREFIX, OrphanGuard, sweepOrphans } from './orphans.ts';
import type { Sink } from './pipe.ts';
import { endTrees, signal as sendSignal } from './tree.ts';

const MOST_TRACKED = 32;
/** Most commands are over sooner, and need not wake the database. */
const RECORD_AFTER_MS = 1000;
/** How long a foreground command's result waits for what it left in the background to go quiet. */
const SETTLE_MS = 1000;

const idsOf = (jobs: Job[]): string => jobs.map(({ details }) => details.id).join(', ');

export interface Outcome extends Exit {
  /** Whether the signal ended it, or something that it had started. */
  stopped: boolean;
  /** The id of what it left running. */
  leftRunning?: string;
}

export interface SupervisorOptions {
  store: Store;
  agentDir: string;
  secrets: Secrets;
  limits(): Settings['processes'];
  warn(message: string): void;
}

/** Owns every child process of the engine, and sees that none outlives it. */
export class Supervisor {
  readonly changed = new Emitter();
  readonly ended = new Emitter<Job>();
  readonly #options: SupervisorOptions;
  readonly #guard: OrphanGuard;
  readonly #groups = new Set<ProcessGroup>();
  readonly #starting = new Set<Promise<unknown>>();
  #jobs: Job[] = [];
  #sweeping: Promise<number | undefined> | undefined;
  #lastId = 0;
  #folder: string | undefined;
  #warned = false;

  constructor(options: SupervisorOptions) {
    this.#options = options;
    this.#guard = new OrphanGuard(options.store, options.agentDir);
  }

  /** Oldest first. */
  get jobs(): Job[] {
    return this.#jobs.filter((job) => job.group);
  }

  get running(): Job[] {
    return this.jobs.filter((job) => job.state === 'running');
  }

  get mostLogBytes(): number {
    return this.#options.limits().max_log_mb * MiB;
  }

  get(id: string): Job {
    const job = this.jobs.find(({ details }) => details.id === id.trim().toLowerCase());
    if (job) return job;
    const known = idsOf(this.jobs);
    throw new Error(`No background process has the id "${id}". ${known ? `Known: ${known}.` : 'None was started.'}`);
  }

  /** Starts a command in the background. */
  async start(command: Command, details: Omit<JobDetails, 'id'>, lastWords?: Job['lastWords']): Promise<Job> {
    const { max_running } = this.#options.limits();
    const counting = this.#jobs.filter(({ state, details }) => state === 'running' && details.origin !== 'shell');
    if (counting.length >= max_running) {
      throw new Error(
        `The limit of ${counted(max_running, 'background process', 'background processes')} is reached. Stop one of ${idsOf(counting)} with bg_kill, or raise processes.max_running.`,
      );
    }
    const job = Object.assign(this.#add(details), { lastWords });
    try {
      await this.#follow(job, await this.#spawn(command, [job.sink('stdout'), job.sink('stderr')]));
    } catch (error) {
      this.#jobs = this.#jobs.filter((other) => other !== job);
      throw error;
    }
    return job;
  }

  /** Runs a command to its end. Whatever it leaves running becomes a background process. */
  async run(command: Command, text: string, sink: Sink, signal: AbortSignal): Promise<Outcome> {
    const group = await this.#spawn(command, [sink]);
    const recording = setTimeout(() => void this.#record(group), RECORD_AFTER_MS);
    let ending: Promise<void> | undefined;
    const abort = (): void => {
      ending = group.end(0);
    };
    if (signal.aborted) abort();
    signal.addEventListener('abort', abort);
    const exit = await group.exited;
    await group.settle(SETTLE_MS);
    signal.removeEventListener('abort', abort);
    await ending;
    clearTimeout(recording);

    const outcome = { ...exit, stopped: ending !== undefined };
    if (!this.#groups.has(group) || !group.lingers()) {
      group.close();
      void this.#release([group]);
      return outcome;
    }
    const shown = this.#options.secrets.known().text(text);
    const job = this.#add({ title: shown, command: shown, cwd: command.cwd, origin: 'shell' });
    group.redirect(job.sink('stdout'));
    void this.#follow(job, group);
    return { ...outcome, leftRunning: job.details.id };
  }

  /** Ends what a crashed custom-pi left running. */
  async sweep(): Promise<void> {
    this.#sweeping = this.#withStore(() => sweepOrphans(this.#options.store));
    const count = await this.#sweeping;
    if (count)
      this.#options.warn(`Ended ${counted(count, 'process', 'processes')} that a crashed custom-pi left running.`);
  }

  /** Ends every process tree and forgets it, logs included. */
  async reset(): Promise<void> {
    await Promise.allSettled([...this.#starting, this.#sweeping]);
    const [jobs, groups, folder] = [this.#jobs, [...this.#groups], this.#folder];
    [this.#jobs, this.#folder] = [[], undefined];
    const running = jobs.filter((job) => job.state === 'running');
    const others = groups.filter((group) => !running.some((job) => job.group === group));
    await Promise.all([...running.map((job) => job.kill()), endTrees(others)]);
    if (running.length) this.#options.warn(`Stopped ${idsOf(running)}: background processes end with their session.`);
    for (const group of groups) group.close();
    await this.#release(groups);
    if (folder) rmSync(folder, { recursive: true, force: true });
    if (!this.#folder) process.off('exit', this.#onExit);
    this.changed.emit();
  }

  /** An exit that skipped `reset` has no time to be gentle. The watchdog finds whatever this misses. */
  readonly #onExit = (): void => {
    for (const group of this.#groups) if (group.isActive) sendSignal(-group.pid, 'SIGKILL');
    if (this.#folder) rmSync(this.#folder, { recursive: true, force: true });
  };

  #privateFolder(): string {
    if (!this.#folder) {
      mkdirSync(tmpdir(), { recursive: true });
      this.#folder = mkdtempSync(join(tmpdir(), FOLDER_PREFIX));
      process.off('exit', this.#onExit).on('exit', this.#onExit);
    }
    // A cleaner of temporary files, or a command, may have removed it.
    mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
    return this.#folder;
  }

  #spawn(command: Command, sinks: [Sink, Sink?]): Promise<ProcessGroup> {
    this.#privateFolder();
    const starting = ProcessGroup.start(command, sinks, () => this.#options.secrets.recent()).then((group) => {
      this.#groups.add(group);
      return group;
    });
    this.#starting.add(starting);
    return starting.finally(() => this.#starting.delete(starting));
  }

  #add(details: Omit<JobDetails, 'id'>): Job {
    const oldest = this.#jobs.length >= MOST_TRACKED && this.#jobs.find((job) => job.state !== 'running');
    if (oldest) {
      // Its group stays known, because daemons that it left must still end at quit.
      oldest.discard();
      this.#jobs = this.#jobs.filter((job) => job !== oldest);
    }
    const job = new Job({ id: `bt-${++this.#lastId}`, ...details }, this.#privateFolder(), this.mostLogBytes);
    this.#jobs.push(job);
    return job;
  }

  async #follow(job: Job, group: ProcessGroup): Promise<void> {
    job.follow(group);
    job.changed.on(() => this.changed.emit());
    void job.ended.then(() => this.#jobs.includes(job) && this.ended.emit(job));
    this.changed.emit();
    await this.#record(group);
  }

  async #record(group: ProcessGroup): Promise<void> {
    await this.#withStore(() => this.#guard.record(group, this.#folder ?? ''));
  }

  async #release(groups: ProcessGroup[]): Promise<void> {
    for (const group of groups) this.#groups.delete(group);
    await this.#withStore(() => this.#guard.release(groups));
  }

  /** Processes work without the database; only the clean-up after a crash does not. */
  async #withStore<Result>(work: () => Promise<Result>): Promise<Result | undefined> {
    try {
      return await work();
    } catch (error) {
      if (!this.#warned) this.#options.warn(`${messageOf(error)} Until then, a crash can leave processes running.`);
      this.#warned = true;
      return undefined;
    }
  }
}
