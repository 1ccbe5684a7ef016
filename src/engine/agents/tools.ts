import type { ExtensionAPI, ToolDefinition } from '@earendil-works/pi-coding-agent';
import type { Action } from '../actions/action.ts';
import { createClient } from '../client.ts';
import type { Engine } from '../engine.ts';

const SEARCH_TOOL = 'tool_search';

const asContent = (text: string): [{ type: 'text'; text: string }] => [{ type: 'text', text }];

/** Makes a tool of each action. Few are in the prompt; the model loads the rest with Pi's tool search. */
export function offerTools(pi: ExtensionAPI, engine: Engine): void {
  const offered = engine.actions.filter(({ tool }) => tool !== 'none');
  const searchable = offered.filter(({ tool }) => tool === 'searchable');
  const kinds = [...new Set(searchable.map(({ kind }) => kind))].join(', ');

  const activate = (names: string[]): void => {
    const active = pi.getActiveTools();
    if (names.some((name) => !active.includes(name))) pi.setActiveTools([...new Set([...active, ...names])]);
  };

  const toolOf = (action: Action): ToolDefinition => ({
    name: action.name,
    label: action.title,
    description: action.description,
    parameters: action.input,
    exposure: action.tool === 'loaded' ? 'direct' : 'deferred',
    promptSnippet: action.tool === 'loaded' ? action.title : undefined,
    promptGuidelines:
      action.tool === 'loaded'
        ? [`Tools that are not loaded are found with ${SEARCH_TOOL}. There are more for: ${kinds}.`]
        : undefined,
    directCallError: (name) =>
      searchable.some((other) => other.name === name)
        ? `${name} is not loaded yet. Call ${SEARCH_TOOL} with the query "${name}", then call it again.`
        : undefined,
    async execute(_id, input, signal, onUpdate, { sessionManager }) {
      const client = createClient(engine, { kind: 'agent', session: sessionManager.getSessionId() });
      const progress = (text: string): void => onUpdate?.({ content: asContent(text), details: undefined });
      // Whoever starts a process will want its status next, and this saves the search.
      activate(searchable.filter(({ kind }) => kind === action.kind).map(({ name }) => name));
      const result = await client.call(action.name, input, { signal, progress });
      return { content: asContent(action.text(result)), details: undefined };
    },
  });

  for (const action of offered) pi.registerTool(toolOf(action));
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
