import { CannotCheck, GIT_TIMEOUT_MS } from './bounds.ts';
import type { Where } from './inquiry.ts';

/** What a read-only git command prints, or nothing if it fails, as it does outside a repository. */
export async function askGit(args: string[], cwd: string, { env }: Where): Promise<string> {
  const { execa } = await import('execa');
  const settings = ['-c', 'core.fsmonitor=false', '-c', 'core.quotePath=false'];
  const result = await execa('git', ['-C', cwd, ...settings, ...args], {
    env: { PATH: process.env.PATH, ...env, GIT_OPTIONAL_LOCKS: '0', LC_ALL: 'C' },
    extendEnv: false,
    stdin: 'ignore',
    timeout: GIT_TIMEOUT_MS,
    reject: false,
  });
  if (result.timedOut || result.isMaxBuffer) throw new CannotCheck('Git took too long to say what it would lose.');
  return result.failed ? '' : result.stdout;
}
