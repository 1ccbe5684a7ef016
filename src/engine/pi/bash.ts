import { randomBytes } from 'node:crypto';
import { constants, tmpdir } from 'node:os';
import { join } from 'node:path';
import type { BashOperations } from '@earendil-works/pi-coding-agent';
import { commandFor } from '../agents/shell.ts';
import { KiB } from '../text/units.ts';
import { BashOutput } from './bash-output.ts';
import { host } from './host.ts';
import { redactingSink } from './redaction.ts';
import { shellCommand } from './shell-command.ts';

const LONGEST_TIMEOUT_S = 2_147_483;
/** How much of the output's end is searched for what the sandbox stopped. */
const TAIL_BYTES = 16 * KiB;

/** A seam adds the session manager of the agent whose command it is. */
type Options = Parameters<BashOperations['exec']>[2] & { calledBy?: object };

/** Runs the `bash` tool's commands under the supervisor. Pi reads the two error messages as codes. */
export function supervisedBash({ shellPath }: { shellPath?: string }): BashOperations {
  return {
    async exec(text, cwd, { onData, signal, timeout, env, calledBy }: Options) {
      if (timeout !== undefined && !(timeout > 0 && timeout <= LONGEST_TIMEOUT_S)) {
        throw new Error(`Invalid timeout: give more than 0 and at most ${LONGEST_TIMEOUT_S} seconds`);
      }
      if (signal?.aborted) throw new Error('aborted');
      const { engine } = host();
      const agent = engine.agents.of(calledBy);
      const note = (words: string | undefined): void => void (words && onData(Buffer.from(`\n[${words.trim()}]\n`)));
      const plain = shellCommand(text, cwd, { path: shellPath });
      const { command, finish } = await commandFor(engine, agent, { ...plain, env: env ?? plain.env }, { signal });

      let tail = '';
      const keepingTail = (bytes: Buffer): void => {
        tail = (tail + bytes.subarray(-TAIL_BYTES)).slice(-TAIL_BYTES);
        onData(bytes);
      };
      const deadline = timeout === undefined ? undefined : AbortSignal.timeout(Math.ceil(timeout * 1000));
      const stop = AbortSignal.any([signal, deadline].filter((one) => one !== undefined));
      const exit = await agent.processes.run(command, text, finish ? keepingTail : onData, stop);
      // A build that got by without its telemetry is no reason to stop for the person.
      note(await finish?.(tail, exit.code === 0 || signal?.aborted ? undefined : { signal }));
      if (signal?.aborted) throw new Error('aborted');
      if (exit.stopped) throw new Error(`timeout:${timeout}`);
      if (exit.leftRunning) note(`What this left running is now the background process ${exit.leftRunning}.`);
      return { exitCode: exit.code ?? 128 + (exit.signal ? constants.signals[exit.signal] : 0) };
    },
  };
}

/** What an extension's own operations print has not been through the supervisor's redactor. */
export function bashOutput({ tempFilePrefix }: { tempFilePrefix: string }, ownOperations: unknown): BashOutput {
  const path = join(tmpdir(), `${tempFilePrefix}-${randomBytes(8).toString('hex')}.log`);
  return new BashOutput(path, host().engine.processes.mostLogBytes, ownOperations ? redactingSink : undefined);
}
