import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { type Static, type TObject, Type } from 'typebox';
import { action, type Call, folderOf } from '../engine/actions/action.ts';
import { describeLane, type Lane } from '../engine/agents/lane.ts';
import { expandHome, isInside, realPath } from '../engine/folders.ts';
import { MiB } from '../engine/text/units.ts';

const kind = 'subagents';

const input = {
  task: Type.String({
    description: 'All that the agent needs to know: it sees nothing else',
    minLength: 1,
    maxLength: MiB,
  }),
  model: Type.Optional(Type.String({ description: "As for --model; the conversation's by default" })),
  tools: Type.Optional(Type.Array(Type.String(), { description: 'The only tools that it gets' })),
  cwd: Type.Optional(Type.String({ description: "Its working folder; the project's by default" })),
  read_only: Type.Optional(Type.Boolean({ description: 'Refuse every call that could change something' })),
};

function start(
  { cwd: folder = '', read_only, ...assignment }: Static<TObject<typeof input>>,
  call: Call,
): Promise<Lane> {
  const cwd = realPath(resolve(folderOf(call), expandHome(folder)));
  if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) throw new Error(`${cwd} is not a folder.`);
  if (!assignment.task.trim()) throw new Error('The task is blank.');
  const turn = call.caller.kind === 'agent' ? call.caller.agent.turn : undefined;
  return call.engine.agents.start(assignment, { cwd, readOnly: read_only, turn });
}

export const subagent = action({
  name: 'subagent',
  title: 'Hand a task to an agent, and wait',
  description:
    'Hand one task to a headless agent with a fresh context, and wait for its report. It works in a sandbox.',
  input,
  risk: 'execute',
  tool: 'searchable',
  kind,
  judge({ cwd = '' }, agent) {
    const folder = realPath(resolve(agent.cwd, expandHome(cwd)));
    const risk = `It lets an agent write in ${folder}, which is outside the project.`;
    return { steps: isInside(folder, agent.root) ? [] : [{ text: `tool subagent ${folder}`, risk }] };
  },
  async run(assignment, call) {
    const lane = await start(assignment, call);
    const stop = (): void => void lane.stop();
    if (call.signal.aborted) stop();
    call.signal.addEventListener('abort', stop);
    const summary = await lane.ended.finally(() => call.signal.removeEventListener('abort', stop));
    if (summary.state !== 'done') throw new Error(describeLane(summary));
    return summary;
  },
  text: describeLane,
});

export const agent_start = action({
  name: 'agent_start',
  title: 'Start a headless agent',
  description:
    'Start a headless agent on one task and return its id at once. It ends with the program that started it.',
  input,
  risk: 'execute',
  tool: 'none',
  kind,
  slash: { name: 'agent', argument: 'task' },
  async run(assignment, call) {
    const lane = await start(assignment, call);
    const { engine } = call;
    void lane.ended.then((summary) => engine.isClosing || engine.agents.reported.emit(summary));
    return lane.summary();
  },
  text: ({ id }) => `Started ${id}.`,
});

export const agent_list = action({
  name: 'agent_list',
  title: 'List headless agents',
  description: "List this program's headless agents, with the state, cost and report of each.",
  input: {},
  risk: 'read',
  tool: 'none',
  kind,
  run: (_, { engine }) => ({ items: engine.agents.lanes.map((lane) => lane.summary()) }),
  text: ({ items }) => items.map(describeLane).join('\n\n') || 'There are no agents.',
});

export const agent_stop = action({
  name: 'agent_stop',
  title: 'Stop a headless agent',
  description: 'Stop a headless agent and its commands. What it has changed stays, and can be undone.',
  input: { id: Type.String({ description: 'The id from agent_start, such as agent-1' }) },
  risk: 'write',
  tool: 'none',
  kind,
  run: ({ id }, { engine }) => engine.agents.get(id).stop(),
  text: describeLane,
});
