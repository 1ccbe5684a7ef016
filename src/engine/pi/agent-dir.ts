import { resolve } from 'node:path';
import { applyAgentDirArg } from '@pi/cli/agent-dir-arg.js';
import { getAgentDir } from '@pi/config.js';

/** Takes `--agent-dir` out of the arguments as Pi does, so that both use one folder. */
export function takeAgentDir(args: string[]): { agentDir: string; args: string[] } {
  const taken = applyAgentDirArg(args);
  if (taken.kind === 'error') throw new Error(taken.message);
  return { agentDir: resolve(getAgentDir()), args: taken.args };
}
