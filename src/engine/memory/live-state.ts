import { availableParallelism, freemem, loadavg, totalmem } from 'node:os';
import { headlineOf } from '../asks/report.ts';
import { dayOf, describeTotal } from '../budget/ledger.ts';
import type { Engine } from '../engine.ts';
import { headlineOf as processHeadline } from '../processes/report.ts';
import { formatBytes } from '../text/units.ts';
import { ASPECTS } from './intent.ts';

const MOST_EACH = 5;

const READINGS: Record<keyof typeof ASPECTS, (engine: Engine) => string[] | Promise<string[]>> = {
  processes: ({ processes }) =>
    processes.jobs.map((job) => {
      const { port, lastLine, ...process } = job.summary();
      return `Process ${processHeadline({ ...process, port, lastLine })}${port ? `, port ${port}` : ''}. Its last line: ${lastLine.slice(0, 120)}`;
    }),
  agents: ({ agents }) =>
    agents.lanes
      .map((lane) => lane.summary())
      .map(({ id, state, task }) => `${id} is ${state}. Its task: ${task.slice(0, 120)}`),
  asks: async ({ inbox, root }) => (await inbox.list(root)).map((ask) => `Waiting for the user: ${headlineOf(ask)}`),
  spending: async ({ budget }) => [
    `Spent on models today: ${describeTotal(await budget.ledger.total('day', dayOf()))}`,
  ],
  host: () => [
    `This machine: load ${loadavg()[0]?.toFixed(2)} on ${availableParallelism()} cores, ${formatBytes(freemem())} of ${formatBytes(totalmem())} memory free`,
  ],
};

/** The present state of whatever a prompt asks after. Without `isAsked`, only of processes that it names. */
export async function liveState(engine: Engine, prompt: string, isAsked: boolean): Promise<string[]> {
  if (!isAsked) {
    const named = engine.processes.jobs.map(
      ({ details: { id, title } }) =>
        new RegExp(`\\b${id}\\b`).test(prompt) || (title.length > 4 && prompt.includes(title)),
    );
    return named.includes(true) ? (await READINGS.processes(engine)).filter((_, index) => named[index]) : [];
  }
  const asked = Object.entries(ASPECTS).flatMap(([name, pattern]) =>
    pattern.test(prompt) ? (name as keyof typeof ASPECTS) : [],
  );
  return (await Promise.all(asked.map((name) => READINGS[name](engine)))).flatMap((lines) => lines.slice(-MOST_EACH));
}
