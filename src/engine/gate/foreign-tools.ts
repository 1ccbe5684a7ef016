import { resolve } from 'node:path';
import type { ToolDefinition } from '@earendil-works/pi-coding-agent';
import type { Agent } from '../agents/agent.ts';
import type { Engine } from '../engine.ts';
import { expandHome, shortPath } from '../folders.ts';
import { mapStrings, refusePlaceholders, variablesIn } from '../vault/references.ts';
import { commandRequest, secretSteps } from './commands.ts';
import type { Request } from './gate.ts';
import { reachedBy } from './guarded.ts';
import type { Step } from './step.ts';

const LONGEST_PATH = 4096;
const IRREVERSIBLE =
  /(^|_)(delete|destroy|drop|purge|remove|truncate|wipe|terminate|send|post|reply|comment|push|publish|deploy|merge|transfer|pay|refund|create_(issue|pull_request|release))(_|$)/;
const LOOKS = /(^|_)(get|list|read|search|find|fetch|show|view|describe)(_|$)/;
const RUNS_COMMANDS = /(^|_)(bash|sh|shell|powershell|exec|execute|run|command|terminal|process|tmux)(_|$)/;

/** Such as `delete_issue` for `mcp__github__deleteIssue`. */
const verbsOf = (name: string): string =>
  (name.split('__').at(-1) ?? '').replace(/(?<=[a-z])(?=[A-Z])|[-.]/g, '_').toLowerCase();

function riskOf({ name, annotations = {} }: ToolDefinition): string | undefined {
  if (annotations.readOnlyHint) return undefined;
  if (annotations.destructiveHint) return `${name} says that it can destroy data.`;
  // The first verb decides: `delete_list` is not `list_deleted`, nor `get_post` a post.
  const verbs = verbsOf(name);
  return IRREVERSIBLE.test(verbs.split(LOOKS)[0] ?? '') ? `By its name, ${name} cannot be undone.` : undefined;
}

/** A tool of an MCP server or an extension, judged by its annotations, its name and its arguments. */
export async function foreignRequest(
  engine: Engine,
  agent: Agent,
  tool: ToolDefinition,
  input: Record<string, unknown>,
): Promise<Request> {
  const detail = `${tool.name} ${JSON.stringify(input, null, 2)}`;
  const readsOnly = tool.annotations?.readOnlyHint === true;
  if (!readsOnly) refusePlaceholders(detail, engine.secrets);
  const steps: Step[] = [
    { text: `tool ${tool.name}`, risk: riskOf(tool) },
    ...secretSteps(variablesIn(detail, engine.vault), tool.name),
  ];

  const guardedFiles = engine.gate.guardedFor(agent);
  mapStrings(input, (text) => {
    if (text.length > LONGEST_PATH || /[\n\0]/.test(text)) return text;
    const path = resolve(agent.cwd, expandHome(text.replace(/^file:\/\//, '')));
    const guarded = reachedBy(path, guardedFiles);
    const risk = guarded && `It reaches ${guarded.what}, at ${shortPath(path, agent.root)}.`;
    if (guarded) steps.push({ text: `reach ${path}`, guarded, risk });
    return text;
  });

  const [command, query] = [input.command ?? input.cmd, input.sql ?? input.query];
  if (typeof command === 'string' && RUNS_COMMANDS.test(verbsOf(tool.name))) {
    steps.push(...(await commandRequest(engine, agent, command, agent.cwd)).steps);
  }
  if (typeof query === 'string' && !readsOnly && !LOOKS.test(verbsOf(tool.name))) {
    const { sqlRisk } = await import('./shell/sql.ts');
    steps.push({ text: `tool ${tool.name} ${query}`, risk: sqlRisk(query) });
  }
  return { steps, readsOnly, show: () => ({ detail }) };
}
