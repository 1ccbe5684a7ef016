import { randomBytes } from 'node:crypto';
import { constants, tmpdir } from 'node:os';
import { join } from 'node:path';
import type { BashOperations } from '@earendil-works/pi-coding-agent';
import { BashOutput } from './bash-output.ts';
import { host } from './host.ts';
import { shellCommand } from './shell-command.ts';

const LONGEST_TIMEOUT_S = 2_147_483;

/** Runs the `bash` tool's commands under the supervisor. Pi reads the two error messages as codes. */
export function supervisedBash({ shellPath }: { shellPath?: string }): BashOperations {
  return {
    async exec(text, cwd, { onData, signal, timeout, env }) {
      if (timeout !== undefined && !(timeout > 0 && timeout <= LONGEST_TIMEOUT_S)) {
        throw new Error(`Invalid timeout: give more than 0 and at most ${LONGEST_TIMEOUT_S} seconds`);
      }
      if (signal?.aborted) throw new Error('aborted');
      const deadline = timeout === undefined ? undefined : AbortSignal.timeout(Math.ceil(timeout * 1000));
      const stop = AbortSignal.any([signal, deadline].filter((one) => one !== undefined));
      const command = shellCommand(text, cwd, { path: shellPath });
      const exit = await host().engine.processes.run({ ...command, env: env ?? command.env }, text, onData, stop);
      if (signal?.aborted) throw new Error('aborted');
      if (exit.stopped) throw new Error(`timeout:${timeout}`);
      if (exit.leftRunning)
        onData(Buffer.from(`\n[What this left running is now the background process ${exit.leftRunning}.]`));
      return { exitCode: exit.code ?? 128 + (exit.signal ? constants.signals[exit.signal] : 0) };
    },
  };
}

export function bashOutput({ tempFilePrefix }: { tempFilePrefix: string }): BashOutput {
  const path = join(tmpdir(), `${tempFilePrefix}-${randomBytes(8).toString('hex')}.log`);
  return new BashOutput(path, host().engine.processes.mostLogBytes);
}
