import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { openTerminal } from '../support/app.ts';
import { makeHome } from '../support/home.ts';
import { rowsOf } from '../support/screen.ts';

export const percentile = (values, share) => values.toSorted((a, b) => a - b)[Math.floor(values.length * share)];
export const median = (values) => percentile(values, 0.5);

export async function timed(work) {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

/** Milliseconds from pressing keys until the screen shows some text. */
export function latency(app, keys, text) {
  return timed(
    () =>
      new Promise((resolve) => {
        const watch = app.screen.onWriteParsed(() => {
          if (rowsOf(app.screen).join('\n').includes(text)) resolve(watch.dispose());
        });
        app.press(keys);
      }),
  );
}

/** Starts counting a process's CPU time, all threads included, in milliseconds. Linux only. */
export function cpuMeter(pid) {
  const threadMs = (thread) =>
    Number(readFileSync(`/proc/${pid}/task/${thread}/schedstat`, 'utf8').split(' ')[0]) / 1e6;
  const read = () => new Map(readdirSync(`/proc/${pid}/task`).map((thread) => [thread, threadMs(thread)]));
  const before = read();
  return () => [...read()].reduce((sum, [thread, ms]) => sum + ms - (before.get(thread) ?? 0), 0);
}

export const peakMegabytes = (pid) =>
  Number(readFileSync(`/proc/${pid}/status`, 'utf8').match(/VmHWM:\s+(\d+)/)[1]) / 1024;

/** Either program at 200x50, started once before so that its caches are warm, and given time to settle. */
export async function settled(t, program, options) {
  const home = options?.home ?? (await makeHome(t, options));
  const open = async () => {
    const app = openTerminal(t, home, program, { cols: 200, rows: 50 });
    await app.sees('scripted');
    await sleep(1000);
    return app;
  };
  await (await open()).quit();
  return open();
}
