import type { AgentToolResult, ToolDefinition } from '@earendil-works/pi-coding-agent';
import type { Engine } from '../engine.ts';
import { messageOf } from '../errors.ts';
import { realPath } from '../folders.ts';
import { commandRequest } from '../gate/commands.ts';
import { changeRequest, type FileChange, madeSafe, readRequest } from '../gate/files.ts';
import { foreignRequest } from '../gate/foreign-tools.ts';
import type { Pause, Request } from '../gate/gate.ts';
import { pathMeantBy } from '../pi/tool-paths.ts';
import type { Watch } from '../undo/undo.ts';
import { fillReferences, variablesIn } from '../vault/references.ts';
import type { Agent } from './agent.ts';
import { ACTION_TOOLS, asText } from './tools.ts';

type Input = Record<string, unknown>;
type Result = AgentToolResult<unknown>;

export interface ToolCall {
  tool: ToolDefinition;
  input: Input;
  signal: AbortSignal | undefined;
  update: ((partial: Result) => void) | undefined;
  run(input: Input, update: ToolCall['update']): Promise<Result>;
}

/** What these do, they do through other tools, whose calls come here by themselves. */
const GO_BETWEENS = ['codemode', 'tool_search'];
const READERS = ['read', 'grep', 'find', 'ls'];

/** Judges a call, waits for consent if it needs any, and starts to watch the files that it could change. */
async function admit(engine: Engine, agent: Agent, call: ToolCall, pause: Pause): Promise<[Input, Watch?]> {
  const { tool, input } = call;
  const pass = (request: Request): Promise<void> => engine.gate.admit(agent, request, pause);

  if (READERS.includes(tool.name)) {
    await pass(readRequest(engine, agent, tool.name, pathMeantBy(tool.name, String(input.path ?? '.'), agent.cwd)));
    return [input];
  }
  if ((tool.name === 'edit' || tool.name === 'write') && typeof input.path === 'string') {
    const path = pathMeantBy(tool.name, input.path, agent.cwd);
    await pass(changeRequest(engine, agent, path, input as unknown as FileChange));
    const safe = await madeSafe(engine, path, input as unknown as FileChange);
    return [{ ...safe }, await engine.undo.watch(agent, { path: realPath(path) })];
  }
  if (GO_BETWEENS.includes(tool.name)) {
    await pass({
      steps: [{ text: `tool ${tool.name}` }],
      readsOnly: true,
      show: () => ({ detail: JSON.stringify(input) }),
    });
    return [input];
  }
  const isShell = tool.name === 'bash' && typeof input.command === 'string';
  const text = isShell ? String(input.command) : JSON.stringify(input);
  const request = await (isShell
    ? commandRequest(engine, agent, text, agent.cwd)
    : foreignRequest(engine, agent, tool, input));
  await pass(request);
  const variables = isShell ? {} : variablesIn(text, engine.vault);
  const filled = Object.keys(variables).length ? fillReferences(input, variables) : input;
  return [filled, request.readsOnly ? undefined : await engine.undo.watch(agent, { text })];
}

/** Every tool call of every agent: through the gate, between two looks at the files, and out through the redactor. */
export async function guardCall(engine: Engine, agent: Agent, call: ToolCall): Promise<Result> {
  const { secrets } = engine;
  secrets.fresh();
  const update = call.update && ((partial: Result) => call.update?.(secrets.known().data(partial, true)));
  const pause = { signal: call.signal, progress: (text: string) => update?.(asText(`${text}\n`)) };
  let watch: Watch | undefined;
  try {
    let { input } = call;
    if (!ACTION_TOOLS.has(call.tool)) {
      const admission = agent.lastAdmission.then(() => admit(engine, agent, call, pause));
      agent.lastAdmission = admission.catch(() => {});
      [input, watch] = await admission;
      call.signal?.throwIfAborted();
    }
    // An agent that has begun to read is likely to change something soon.
    if (!watch && !agent.readOnly) engine.undo.prepare(agent.root, true);
    const result = await call.run(input, update);
    return secrets.fresh().data(result);
  } catch (error) {
    throw new Error(secrets.fresh().text(messageOf(error)));
  } finally {
    watch?.end();
  }
}
