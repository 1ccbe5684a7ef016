// Where Pi's sessions and tools meet the engine's guards. The seams call these.
import type { AgentSession, ToolDefinition } from '@earendil-works/pi-coding-agent';
import { guardCall } from '../agents/tool-call.ts';
import { host } from './host.ts';
import { EXTENSION_PATH } from './names.ts';

export function adoptSession(session: AgentSession, cwd: string): void {
  const isConversation = session.resourceLoader.getExtensions().extensions.some(({ path }) => path === EXTENSION_PATH);
  host().engine.agents.adopt(session, cwd, isConversation);
}

/** Inside `execute`, so that the gate sees the input as extensions' handlers have left it. */
export function guardedTool(tool: ToolDefinition): ToolDefinition {
  const execute: ToolDefinition['execute'] = (id, input, signal, update, context) => {
    const { engine } = host();
    return guardCall(engine, engine.agents.of(context.sessionManager), {
      tool,
      input: input as Record<string, unknown>,
      signal,
      update,
      run: (admitted, redactedUpdate) => tool.execute(id, admitted, signal, redactedUpdate, context),
    });
  };
  return Object.create(tool, { execute: { value: execute } });
}

export function beginQuitting(): void {
  host().engine.isClosing = true;
}

export const afterLanes = (): Promise<unknown> => Promise.all(host().engine.agents.lanes.map(({ ended }) => ended));
