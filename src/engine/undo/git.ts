import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { codeOf } from '../errors.ts';
import { MiB } from '../text/units.ts';

const run = promisify(execFile);

/** Without what would point git at another repository. A project's own `fsmonitor` is a command, and is never run. */
const ENV = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^GIT_(?!CONFIG|EXEC)/.test(name))),
  GIT_OPTIONAL_LOCKS: '0',
  GIT_NO_LAZY_FETCH: '1',
};

/** Runs git for its output. None of undo's commands changes a repository. */
export async function git(cwd: string, args: string[], input = ''): Promise<Buffer> {
  const options = { cwd, env: ENV, encoding: 'buffer', maxBuffer: 1024 * MiB, timeout: 60_000 } as const;
  const running = run('git', ['-c', 'core.fsmonitor=false', ...args], options);
  running.child.stdin?.on('error', () => {}).end(input);
  try {
    return (await running).stdout;
  } catch (error) {
    throw codeOf(error) === 'ENOENT' ? new Error('git is not installed, or the folder has gone') : error;
  }
}

export const gitFields = async (cwd: string, args: string[]): Promise<string[]> =>
  (await git(cwd, args)).toString().split('\0').slice(0, -1);

/** The blobs that the repository has, of those asked for. */
export async function gitBlobs(cwd: string, hashes: string[]): Promise<Map<string, Buffer>> {
  const blobs = new Map<string, Buffer>();
  if (hashes.length === 0) return blobs;
  const output = await git(cwd, ['cat-file', '--batch'], `${hashes.join('\n')}\n`).catch(() => Buffer.alloc(0));
  for (let at = 0; at < output.length; ) {
    const start = output.indexOf('\n', at) + 1;
    const [hash = '', , size] = output.toString('latin1', at, start - 1).split(' ');
    at = size === undefined ? start : start + Number(size) + 1;
    if (size !== undefined) blobs.set(hash, output.subarray(start, at - 1));
  }
  return blobs;
}
