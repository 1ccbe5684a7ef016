import { randomUUID } from 'node:crypto';
import { statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Redactor } from '../vault/redactor.ts';
import { takeFifos } from './fifos.ts';
import { Pipe, type Sink } from './pipe.ts';
import { bornAt, isAlive, listProcesses, type ProcessEntry, TAG_VARIABLE } from './process-table.ts';
import { endTrees, signal, type TreeRoot } from './tree.ts';
import { unattended } from './unattended-env.ts';

const QUIET_MS = 100;
const LINGER_POLL_MS = 500;

export interface Command {
  file: string;
  args: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
}

export interface Exit {
  code: number | null;
  signal: NodeJS.Signals | null;
}

/** A command in a session of its own: no terminal, no stdin, and a tag that all its descendants inherit. */
export class ProcessGroup implements TreeRoot {
  readonly pid: number;
  readonly born: string;
  readonly tag: string;
  /** The command's own exit. What it left in the background may still run. */
  readonly exited: Promise<Exit>;
  readonly #pipes: Pipe[];
  /** Members last seen alive. While one is, the group's number cannot be a stranger's. */
  #lingering: ProcessEntry[] = [];

  private constructor(pid: number, tag: string, exited: Promise<Exit>, pipes: Pipe[]) {
    [this.pid, this.born, this.tag, this.exited, this.#pipes] = [pid, bornAt(pid), tag, exited, pipes];
  }

  /** Whether the group surely still exists, so that its number is safe to signal. */
  get isActive(): boolean {
    return isAlive(this) || this.#lingering.some(isAlive);
  }

  /** With one sink, stdout and stderr share a pipe and keep their order. */
  static async start(
    { file, args, cwd, env }: Command,
    sinks: [Sink, Sink?],
    redactor: () => Redactor,
  ): Promise<ProcessGroup> {
    if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) {
      throw new Error(`The working directory ${cwd} does not exist, or is not a directory.`);
    }
    const { execa } = await import('execa');
    const tag = randomUUID();
    const pipes = (await takeFifos(sinks.length)).map((fifo, index) => new Pipe(fifo, sinks[index] as Sink, redactor));
    const [stdout, stderr] = [pipes[0], pipes.at(-1)].map((pipe) => pipe?.writeEnd as 1);
    try {
      const child = execa(file, args, {
        cwd,
        env: { ...unattended(env), [TAG_VARIABLE]: tag },
        extendEnv: false,
        stdio: ['ignore', stdout, stderr],
        detached: true,
        reject: false,
      });
      if (!child.pid) throw new Error(`Cannot run ${file}: ${(await child).originalMessage}`);
      const exited = child.then(({ exitCode, signal }) => ({ code: exitCode ?? null, signal: signal ?? null }));
      return new ProcessGroup(child.pid, tag, exited as Promise<Exit>, pipes);
    } finally {
      for (const pipe of pipes) pipe.closeWriteEnd();
    }
  }

  /** Sends what is still to come somewhere else. */
  redirect(sink: Sink): void {
    for (const pipe of this.#pipes) pipe.sink = sink;
  }

  /** After the exit: waits until the output ends or goes quiet, for at most `mostMs`. */
  async settle(mostMs: number): Promise<void> {
    const bytesRead = (): number => this.#pipes.reduce((sum, pipe) => sum + pipe.bytesRead, 0);
    const deadline = performance.now() + mostMs;
    for (let seen = -1; seen !== bytesRead() && performance.now() < deadline; ) {
      for (const pipe of this.#pipes) pipe.catchUp();
      if (!this.#pipes.some((pipe) => pipe.isOpen)) return;
      seen = bytesRead();
      await Promise.race([sleep(QUIET_MS), Promise.all(this.#pipes.map((pipe) => pipe.drained))]);
    }
  }

  /** After the exit: whether the command left anything running in its group. */
  lingers(): boolean {
    if (this.#lingering.some(isAlive)) return true;
    this.#lingering = signal(-this.pid, 0) ? listProcesses().filter(({ group }) => group === this.pid) : [];
    return this.#lingering.length > 0;
  }

  /** Resolves when the command has exited, its group is empty and its output is read. */
  async finished(): Promise<Exit> {
    const exit = await this.exited;
    await this.settle(QUIET_MS);
    while (this.lingers()) await new Promise<void>((resolve) => this.#pollAfter(resolve));
    await this.settle(QUIET_MS);
    return exit;
  }

  async end(graceMs?: number): Promise<void> {
    await endTrees([this, ...this.#lingering.map(({ pid, born }) => ({ pid, born, tag: this.tag }))], graceMs);
    this.#poll();
  }

  /** Stops reading. A daemon that left the group and still writes gets a broken pipe. */
  close(): void {
    for (const pipe of this.#pipes) pipe.close();
  }

  #poll = (): void => {};

  #pollAfter(resume: () => void): void {
    this.#poll = resume;
    setTimeout(resume, LINGER_POLL_MS).unref();
  }
}
