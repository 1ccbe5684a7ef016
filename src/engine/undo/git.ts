import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { promisify } from 'node:util';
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
  return (await running).stdout;
}

/** By absolute path. One that is as the last commit has it comes with its blob, which need not be copied. */
export type Tracked = Map<string, { hash: string; size: number } | undefined>;

export async function trackedFiles(root: string): Promise<Tracked> {
  if (!existsSync(`${root}/.git`)) return new Map();
  const ask = (...args: string[]): Promise<string[] | undefined> =>
    git(root, args).then(
      (output) => output.toString().split('\0').slice(0, -1),
      () => undefined,
    );
  const [index = [], tree, dirty] = await Promise.all([
    ask('ls-files', '-vz'),
    ask('ls-tree', '-rlz', 'HEAD'),
    ask('diff-index', '--name-only', '--no-renames', '--ignore-submodules', '-z', 'HEAD', '--'),
  ]);
  const clean = new Map<string, { hash: string; size: number }>();
  for (const line of (dirty && tree) ?? []) {
    const [, hash, size, name = ''] = /^\d+ blob ([\da-f]{40}) +(\d+)\t(.*)$/s.exec(line) ?? [];
    if (hash) clean.set(name, { hash, size: Number(size) });
  }
  for (const name of dirty ?? []) clean.delete(name);
  // Without its H, git has been told to call a file clean without looking.
  return new Map(
    index.map((line) => [`${root}/${line.slice(2)}`, line[0] === 'H' ? clean.get(line.slice(2)) : undefined]),
  );
}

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
