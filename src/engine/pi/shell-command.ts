import { getShellConfig, getShellEnv } from '@pi/utils/shell.js';
import type { Project } from '../engine.ts';
import type { Command } from '../processes/group.ts';

/** A command line as Pi's `bash` tool would run it: the same shell, prefix and PATH. */
export function shellCommand(text: string, cwd: string, { path, prefix }: Project['shell'] = {}): Command {
  const { shell, args } = getShellConfig(path);
  return { file: shell, args: [...args, prefix ? `${prefix}\n${text}` : text], cwd, env: getShellEnv() };
}
