import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Caller } from '../actions/action.ts';
import { Emitter } from '../feeds/feed.ts';
import { plainText } from '../text/escapes.ts';
import { visibleLines } from '../text/transcript.ts';
import { KiB } from '../text/units.ts';
import type { Exit, ProcessGroup } from './group.ts';
import { OutputLog } from './output-log.ts';
import type { Sink } from './pipe.ts';

export type ProcessState = 'running' | 'done' | 'failed' | 'killed';
export type StreamName = 'stdout' | 'stderr';

const LOCAL_ADDRESS = /(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1?\]):(\d{2,5})\b/;
const SERVING = /https?:\/\/|listening|serving|running (?:at|on)/i;
const SEARCHED_BYTES = 16 * KiB;

export interface JobDetails {
  id: string;
  title: string;
  command: string;
  cwd: string;
  /** Who started it, or `shell` for what a foreground command left running. */
  origin: Caller['kind'] | 'shell';
}

export interface ProcessSummary extends JobDetails {
  state: ProcessState;
  pid: number;
  exitCode: number | null;
  signal: string | null;
  startedAt: string;
  durationMs: number;
  /** A local port that its output says it serves. */
  port: number | null;
  lastLine: string;
  /** The stream that was written to last. */
  lastStream: StreamName;
  bytes: Record<StreamName, number>;
}

/** A background process, from its start until it is forgotten. */
export class Job {
  readonly details: JobDetails;
  readonly logs: Record<StreamName, OutputLog>;
  readonly changed = new Emitter();
  state: ProcessState = 'running';
  /** Whether an agent has been told how it ended, which it must be exactly once. */
  reported = false;
  /** Given the end of stderr once the process has ended, gives words to add to it. */
  lastWords: ((errors: string) => Promise<string>) | undefined;
  group: ProcessGroup | undefined;
  ended: Promise<void> = Promise.resolve();
  readonly #paths: Record<StreamName, string>;
  readonly #startedAt = Date.now();
  #endedAt: number | undefined;
  #exit: Exit = { code: null, signal: null };
  #killed = false;
  #lastStream: StreamName = 'stdout';
  #port: number | null = null;
  #portSearched = { stdout: 0, stderr: 0 };

  constructor(details: JobDetails, folder: string, mostLogBytes: number) {
    this.details = details;
    this.#paths = {
      stdout: join(folder, `${details.id}.stdout.log`),
      stderr: join(folder, `${details.id}.stderr.log`),
    };
    this.logs = {
      stdout: new OutputLog(this.#paths.stdout, mostLogBytes),
      stderr: new OutputLog(this.#paths.stderr, mostLogBytes),
    };
  }

  sink(stream: StreamName): Sink {
    return (bytes) => {
      this.logs[stream].append(bytes);
      this.#lastStream = stream;
      this.changed.emit();
    };
  }

  follow(group: ProcessGroup): void {
    this.group = group;
    this.ended = group.finished().then(async (exit) => {
      const { stderr } = this.logs;
      const words = await this.lastWords?.(stderr.read(stderr.size - SEARCHED_BYTES).text);
      if (words) stderr.append(Buffer.from(`\n[${words}]\n`));
      for (const log of Object.values(this.logs)) log.end();
      this.#endedAt = Date.now();
      // What a shell left behind has no exit status that anybody can collect.
      if (this.details.origin !== 'shell') this.#exit = exit;
      const failed = this.details.origin !== 'shell' && exit.code !== 0;
      this.state = this.#killed ? 'killed' : failed ? 'failed' : 'done';
      this.changed.emit();
    });
  }

  /** Ends the whole tree, which after a normal end is whatever daemons it left. */
  async kill(): Promise<void> {
    this.#killed = true;
    await this.group?.end();
    await this.ended;
  }

  discard(): void {
    this.group?.close();
    for (const path of Object.values(this.#paths)) rmSync(path, { force: true });
  }

  summary(): ProcessSummary {
    const latest = this.logs[this.#lastStream];
    return {
      ...this.details,
      state: this.state,
      pid: this.group?.pid ?? 0,
      exitCode: this.#exit.code,
      signal: this.#exit.signal,
      startedAt: new Date(this.#startedAt).toISOString(),
      durationMs: (this.#endedAt ?? Date.now()) - this.#startedAt,
      port: this.state === 'running' ? this.#findPort() : null,
      lastLine: (visibleLines(latest.read(latest.size - KiB).text).at(-1) ?? '').trim(),
      lastStream: this.#lastStream,
      bytes: { stdout: this.logs.stdout.size, stderr: this.logs.stderr.size },
    };
  }

  /** Servers announce their address as they start, so only the first output is searched. */
  #findPort(): number | null {
    for (const stream of ['stdout', 'stderr'] as const) {
      const end = Math.min(this.logs[stream].size, SEARCHED_BYTES);
      if (this.#port || end === this.#portSearched[stream]) continue;
      this.#portSearched[stream] = end;
      const lines = plainText(this.logs[stream].read(0, end).text).split('\n').slice(0, -1);
      const announcement = lines.find((line) => SERVING.test(line) && LOCAL_ADDRESS.test(line));
      this.#port = Number(announcement?.match(LOCAL_ADDRESS)?.[1]) || null;
    }
    return this.#port;
  }
}
