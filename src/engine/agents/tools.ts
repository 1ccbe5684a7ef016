import type { AgentToolResult, ExtensionAPI, ToolDefinition } from '@earendil-works/pi-coding-agent';
import type { Action } from '../actions/action.ts';
import { createClient } from '../client.ts';
import type { Engine } from '../engine.ts';

const SEARCH_TOOL = 'tool_search';

/** The tools that are actions. These pass the gate in the `Client`, whichever way they are called. */
export const ACTION_TOOLS: WeakSet<ToolDefinition> = new WeakSet();

export const asText = (text: string): AgentToolResult<unknown> => ({
  content: [{ type: 'text', text }],
  details: undefined,
});

export function toolOf(
  engine: Engine,
  action: Action,
  extras: Partial<ToolDefinition> = {},
  onUse?: () => void,
): ToolDefinition {
  const tool: ToolDefinition = {
    name: action.name,
    label: action.title,
    description: action.description,
    parameters: action.input,
    ...extras,
    async execute(_id, input, signal, onUpdate, { sessionManager }) {
      const client = createClient(engine, { kind: 'agent', agent: engine.agents.of(sessionManager) });
      onUse?.();
      return asText(
        action.text(
          await client.call(action.name, input, { signal, progress: (text) => onUpdate?.(asText(`${text}\n`)) }),
        ),
      );
    },
  };
  ACTION_TOOLS.add(tool);
  return tool;
}

/** Makes a tool of each action. Few are in the prompt; the model loads the rest with Pi's tool search. */
export function offerTools(pi: ExtensionAPI, engine: Engine): void {
  const offered = engine.actions.filter(({ tool }) => tool !== 'none');
  const searchable = offered.filter(({ tool }) => tool === 'searchable');
  const kinds = [...new Set(searchable.map(({ kind }) => kind))].join(', ');

  const activate = (names: string[]): void => {
    const active = pi.getActiveTools();
    if (names.some((name) => !active.includes(name))) pi.setActiveTools([...new Set([...active, ...names])]);
  };
  const directCallError = (name: string): string | undefined =>
    searchable.some((other) => other.name === name)
      ? `${name} is not loaded yet. Call ${SEARCH_TOOL} with the query "${name}", then call it again.`
      : undefined;
  const promptGuidelines = [`Tools that are not loaded are found with ${SEARCH_TOOL}. There are more for: ${kinds}.`];

  for (const action of offered) {
    const extras: Partial<ToolDefinition> =
      action.tool === 'loaded'
        ? { exposure: 'direct', promptSnippet: action.title, promptGuidelines }
        : { exposure: 'deferred' };
    // Whoever starts a process will want its status next, and this saves the search.
    const loadKin = (): void => activate(searchable.filter(({ kind }) => kind === action.kind).map(({ name }) => name));
    pi.registerTool(toolOf(engine, action, { ...extras, directCallError }, loadKin));
  }
  pi.on('session_start', () => {
    // Somebody who has turned the shell off does not expect another tool to run commands, unless they named it.
    const named = [...process.argv.slice(2), ...(pi.getSettings().defaultTools ?? [])].join();
    const runners = offered.filter(({ risk, name }) => risk === 'execute' && !named.includes(name));
    const active = pi.getActiveTools();
    if (!active.includes('bash'))
      pi.setActiveTools(active.filter((tool) => !runners.some(({ name }) => name === tool)));

    const available = pi.getAllTools().map(({ name }) => name);
    const hidden = searchable.map(({ name }) => name).filter((name) => available.includes(name));
    if (hidden.length) activate(available.includes(SEARCH_TOOL) ? [SEARCH_TOOL] : hidden);
  });
}
