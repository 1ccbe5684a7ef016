import type { Agent } from '../agents/agent.ts';
import type { Engine } from '../engine.ts';
import { refusePlaceholders, variablesIn } from '../vault/references.ts';
import type { Request } from './gate.ts';
import type { Step } from './step.ts';

/** A step for each vault secret that is handed to something which could send it anywhere. */
export function secretSteps(variables: Record<string, string>, to: string): Step[] {
  return Object.keys(variables).map((name) => ({
    text: `secret ${name} in ${to}`,
    risk: `It gives ${to} the vault's $${name}.`,
  }));
}

export async function commandRequest(engine: Engine, agent: Agent, command: string, cwd: string): Promise<Request> {
  const { judgeCommand } = await import('./shell/judge.ts');
  const where = { cwd, root: agent.root, env: process.env, guarded: engine.gate.guardedFor(agent) };
  const { steps, readsOnly } = await judgeCommand(command, where);
  if (!readsOnly) refusePlaceholders(command, engine.secrets);
  const variables = variablesIn(command, engine.vault);
  return {
    steps: [...steps, ...(agent.headless ? secretSteps(variables, 'a headless agent') : [])],
    readsOnly,
    show: () => ({ detail: command, format: 'command', cwd }),
  };
}
