import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { realPath } from '../folders.ts';
import { BUILD_DIR } from '../paths.ts';
import type { KeeperReply, Wrapping } from './keeper.ts';

/** This process's end of the line to `keeper.ts`. */
export class KeeperLink {
  /** The sandbox's `$TMPDIR`. */
  readonly scratch: string;
  readonly #child: ChildProcess;
  readonly #waiting = new Map<number, (reply: KeeperReply) => void>();
  #serial = 0;

  constructor(path: string | undefined) {
    const folder = realPath(mkdtempSync(join(tmpdir(), 'custom-pi-box-')));
    this.scratch = join(folder, 'tmp');
    const cwd = join(folder, 'keeper');
    for (const inner of [this.scratch, cwd]) mkdirSync(inner);
    const env = { ...process.env, PATH: path, CLAUDE_CODE_TMPDIR: this.scratch };
    this.#child = fork(join(BUILD_DIR, 'sandbox-keeper.mjs'), [folder], {
      cwd,
      env,
      execArgv: [],
      detached: true,
      stdio: 'ignore',
    });
    this.#child.on('message', (reply: KeeperReply) => this.#waiting.get(reply.serial)?.(reply));
    const fail = (): void => {
      for (const [serial, answer] of this.#waiting) answer({ serial, error: "the sandbox's own process ended" });
    };
    this.#child.on('error', fail).on('exit', fail);
  }

  get isAlive(): boolean {
    return this.#child.connected;
  }

  async ask(request: { wrap: Wrapping } | { finish: string }): Promise<string[]> {
    const serial = ++this.#serial;
    const reply = await new Promise<KeeperReply>((resolve) => {
      this.#waiting.set(serial, resolve);
      this.#child.send({ serial, ...request });
    });
    this.#waiting.delete(serial);
    if ('error' in reply) throw new Error(reply.error);
    return reply.result;
  }

  async close(): Promise<void> {
    if (!this.isAlive) return;
    this.#child.disconnect();
    await once(this.#child, 'exit');
  }
}
