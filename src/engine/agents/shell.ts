import { createHash } from 'node:crypto';
import type { Engine } from '../engine.ts';
import { realPath } from '../folders.ts';
import type { Pause } from '../gate/gate.ts';
import type { Command } from '../processes/group.ts';
import { listProcesses } from '../processes/process-table.ts';
import type { Confined } from '../sandbox/sandbox.ts';
import { variablesIn } from '../vault/references.ts';
import { KEY_VARIABLE } from '../vault/vault.ts';
import type { Agent } from './agent.ts';

/** Marks an agent's commands, so that a `custom-pi` among them is not taken for the person. */
const AGENT_VARIABLE = 'CUSTOM_PI_AGENT';

const markOf = (agentDir: string): string => createHash('sha256').update(realPath(agentDir)).digest('hex').slice(0, 16);

/** Whether an agent that uses this agent folder started this process. Its parents tell, even after `env -i`. */
export function isInAgentShell(agentDir: string): boolean {
  const mark = markOf(agentDir);
  if (process.env[AGENT_VARIABLE] === mark) return true;
  for (
    let [entry] = listProcesses(process.ppid || 1);
    entry;
    [entry] = entry.parent ? listProcesses(entry.parent) : []
  ) {
    if (entry.variable(AGENT_VARIABLE) === mark) return true;
  }
  return false;
}

/** A command with the secrets that it names and, if it is an agent's, that agent's mark and sandbox. */
export async function commandFor(
  engine: Engine,
  agent: Agent | undefined,
  plain: Command,
  pause: Pause,
): Promise<Confined> {
  const secrets = variablesIn(plain.args.at(-1) ?? '', engine.vault);
  if (!agent) return { command: { ...plain, env: { ...plain.env, ...secrets } } };
  const { [KEY_VARIABLE]: _, ...env } = plain.env;
  const command = { ...plain, env: { ...env, [AGENT_VARIABLE]: markOf(engine.agentDir) } };
  const confined = agent.isSandboxed ? await engine.sandbox.confine(agent, command, pause) : { command };
  return { ...confined, command: { ...confined.command, env: { ...confined.command.env, ...secrets } } };
}
