import { resolve } from 'node:path';
import { Type } from 'typebox';
import { action, type Call, folderOf } from '../engine/actions/action.ts';
import { commandFor } from '../engine/agents/shell.ts';
import { expandHome } from '../engine/folders.ts';
import { commandRequest } from '../engine/gate/commands.ts';
import { shellCommand } from '../engine/pi/shell-command.ts';
import type { Job } from '../engine/processes/job.ts';
import {
  COMPLETION_TAILS,
  describeReport,
  headlineOf,
  type ProcessReport,
  reportOf,
  STATUS_TAILS,
} from '../engine/processes/report.ts';
import type { Supervisor } from '../engine/processes/supervisor.ts';
import { oneLine } from '../engine/text/escapes.ts';

const kind = 'background processes';
const LONGEST_TITLE = 80;

const processesOf = ({ engine, caller }: Call): Supervisor =>
  (caller.kind === 'agent' ? caller.agent : engine).processes;

/** An agent that reads of an ending here gets no completion notice for it. */
function report(job: Job, tails: typeof STATUS_TAILS, { caller }: Call): ProcessReport {
  if (caller.kind === 'agent' && job.state !== 'running') job.reported = true;
  return reportOf(job, tails);
}

export const bg_start = action({
  name: 'bg_start',
  title: 'Start a background process',
  description:
    'Start a long-running shell command, such as a dev server, watcher or slow build, and return its id at once. It gets no stdin. One notice arrives when it ends, so do not poll for that.',
  input: {
    command: Type.String({ description: 'The shell command', minLength: 1, maxLength: 100_000 }),
    title: Type.Optional(Type.String({ description: 'A short name to show the user' })),
    working_dir: Type.Optional(Type.String({ description: "Where to run it; the project's folder by default" })),
  },
  risk: 'execute',
  tool: 'loaded',
  kind,
  slash: { name: 'bg', argument: 'command' },
  judge: ({ command, working_dir = '' }, agent, engine) =>
    commandRequest(engine, agent, command, resolve(agent.cwd, expandHome(working_dir))),
  async run({ command, title, working_dir = '' }, call) {
    const { engine, caller } = call;
    if (!command.trim()) throw new Error('The command is blank.');
    const cwd = resolve(folderOf(call), expandHome(working_dir));
    const agent = caller.kind === 'agent' ? caller.agent : undefined;
    const { command: shell, finish } = await commandFor(
      engine,
      agent,
      shellCommand(command, cwd, engine.project.shell),
      call,
    );
    // Python holds its output back when it goes to a pipe, which would leave the live view empty.
    const env = { PYTHONUNBUFFERED: '1', ...shell.env };
    const [shown, shownTitle] = engine.secrets.fresh().data([command, title ?? ''] as const);
    const name = [...(oneLine(shownTitle) || oneLine(shown))].slice(0, LONGEST_TITLE).join('');
    const job = await processesOf(call).start(
      { ...shell, env },
      { title: name, command: shown, cwd, origin: caller.kind },
      finish,
    );
    return job.summary();
  },
  text: ({ id, title, pid }) => `Started ${id} "${title}" (pid ${pid}).`,
});

export const bg_status = action({
  name: 'bg_status',
  title: "Show a process's status",
  description: "Get a background process's state, exit code and latest stdout and stderr.",
  input: { id: Type.String({ description: 'The id from bg_start, such as bt-1' }) },
  risk: 'read',
  tool: 'searchable',
  kind,
  run: ({ id }, call) => report(processesOf(call).get(id), STATUS_TAILS, call),
  text: describeReport,
});

export const bg_list = action({
  name: 'bg_list',
  title: 'Inspect background processes',
  description: 'List the background processes, running and recently ended.',
  input: {},
  risk: 'read',
  tool: 'searchable',
  kind,
  slash: { name: 'ps' },
  run: (_, call) => ({ items: processesOf(call).jobs.map((job) => job.summary()) }),
  text: ({ items }) => items.map(headlineOf).join('\n') || 'There are no background processes.',
});

export const bg_kill = action({
  name: 'bg_kill',
  title: 'Stop background processes',
  description: 'Stop (kill) background processes with all that they started: SIGTERM, then SIGKILL after 2 seconds.',
  input: { ids: Type.Array(Type.String(), { description: 'The ids to stop, such as bt-1', minItems: 1 }) },
  risk: 'write',
  tool: 'searchable',
  kind,
  async run({ ids }, call) {
    const jobs = [...new Set(ids.map((id) => processesOf(call).get(id)))];
    if (call.caller.kind === 'agent') for (const job of jobs) job.reported = true;
    call.progress(`Stopping ${jobs.map(({ details }) => details.id).join(', ')}…`);
    await Promise.all(jobs.map((job) => job.kill()));
    return { items: jobs.map((job) => report(job, COMPLETION_TAILS, call)) };
  },
  text: ({ items }) => items.map(describeReport).join('\n\n'),
});
