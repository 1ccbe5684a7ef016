import { resolve } from 'node:path';
import { execa } from 'execa';
import { realPath } from '../../folders.ts';
import { GLOBAL } from '../types.ts';

/** The same for a repository's SSH and HTTPS addresses, and without any login. */
export function addressOf(remote: string, folder: string): string {
  const [, host, path] =
    /^[a-z+]+:\/\/(?:[^/]*@)?([^/:]+)(?::\d+)?\/(.*)$/i.exec(remote) ??
    /^(?:[^/@]*@)?([^/:]+):(?!\/\/)\/?(.*)$/.exec(remote) ??
    [];
  if (!host) return realPath(resolve(folder, remote.replace(/^file:\/\//, '')));
  return `${host}/${path}`.toLowerCase().replace(/(\.git)?\/*$/, '');
}

/** What a project is called on every machine: where it was cloned from, or else its folder. */
export async function sharedNameOf(project: string): Promise<string> {
  if (project === GLOBAL) return GLOBAL;
  // A folder that only lies inside a repository, as in a home folder kept in git, is not that repository.
  const env = { GIT_CEILING_DIRECTORIES: resolve(project, '..'), GIT_DIR: undefined };
  const { stdout } = await execa('git', ['config', '--local', '--get', 'remote.origin.url'], {
    cwd: project,
    env,
    reject: false,
  });
  return stdout ? addressOf(stdout.trim(), project) : project;
}
