import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { KEY } from '../support/app.ts';
import { frontEnd } from '../support/calls.ts';
import { commitAll, filesUnder, makeHome, ROOT } from '../support/home.ts';
import { calls, runs, says } from '../support/model.ts';
import { latency, median, settled, timed } from './measure.ts';

/** Real source files, from the installed packages, as a project of this many files. */
function fill({ project }, count) {
  const packages = join(ROOT, 'node_modules');
  const sources = filesUnder(packages).filter(
    (path) => /\.(js|ts|md)$/.test(path) && readFileSync(path).length < 50_000,
  );
  for (let index = 0; index < count; index++) {
    const source = sources[index % sources.length];
    const name = source.slice(packages.length).replaceAll('node_modules', 'lib');
    cpSync(source, join(project, `copy${Math.floor(index / sources.length)}`, name));
  }
}

/** Runs the calls under `-p`, and gives the milliseconds from each to the next request. A number is time to think. */
async function callTimes(home, program, script) {
  const [asked, replied] = [[], []];
  const clocked = (reply, thinking) =>
    async function* () {
      asked.push(performance.now());
      if (typeof thinking === 'number') await sleep(thinking);
      replied.push(performance.now());
      yield* reply();
    };
  const steps = [...script, says('done')];
  home.model.add(...steps.flatMap((step, at) => (typeof step === 'number' ? [] : clocked(step, steps[at - 1]))));
  await home.run(['-p', 'go'], { program });
  return asked.slice(1).map((time, index) => time - replied[index]);
}

const THINKING_MS = 500;

const five = (reply) => [0, 1, 2, 3, 4].flatMap((at) => [THINKING_MS, reply(at)]);

const snapshots = (label, prepare) => ({
  sizes: [5000, 50_000],
  unit: label,
  againstPi: true,
  async measure({ t, program, size }) {
    const home = await makeHome(t);
    fill(home, size);
    prepare(home);
    const [cold] = await callTimes(home, program, [runs('touch first')]);
    const [, ...times] = await callTimes(home, program, [
      runs('ls'),
      ...five(() => runs('ls')),
      ...five((at) => runs(`touch a${at}`)),
      ...five((at) => calls('write', { path: `b${at}`, content: 'b' })),
    ]);
    return {
      'A command that reads, ms': median(times.slice(0, 5)),
      'A command that changes files, ms': median(times.slice(5, 10)),
      'The same as the first call ever, ms': cold,
      '`write`, ms': median(times.slice(10)),
    };
  },
});

export const SAFETY_CASES = {
  snapshot: snapshots('files, committed', commitAll),
  'snapshot-plain': { ...snapshots('files, no repository', () => {}), sizes: [5000] },

  undo: {
    sizes: [100, 1000],
    unit: 'deleted files',
    async measure({ t, program, size }) {
      const home = await makeHome(t);
      fill(home, size);
      commitAll(home);
      const app = await settled(t, program, { home });
      app.model.add(runs('rm -r copy0'), says('FINISHED'));
      await latency(app, 'go\r', 'FINISHED');
      return {
        '`/undo` shows the files, ms': await latency(app, '\x1b[200~/undo\x1b[201~\r', 'put back'),
        '`/undo` restores them, ms': await latency(app, KEY.enter, 'more files'),
      };
    },
  },

  redaction: {
    sizes: [10, 1000],
    unit: 'secrets',
    async measure({ t, program, size }) {
      const env = Array.from({ length: size }, (_, index) => `KEY_${index}=${crypto.randomUUID()}\n`).join('');
      const home = await makeHome(t, { files: { '.env': env } });
      const { call } = frontEnd(home);
      await call('vault_import');
      const [, flood] = await callTimes(home, program, [runs('ls'), runs('seq 7000000')]);
      return {
        '`bash` prints 55 MB, ms': flood,
        '`vault_set`, ms': await timed(() => call('vault_set', { key: 'NEW', value: crypto.randomUUID() })),
      };
    },
  },

  sandbox: {
    async measure({ t, program }) {
      const home = await makeHome(t, { agent: { 'custom-pi.yaml': 'sandbox: always' } });
      const [first, ...later] = await callTimes(home, program, [runs('ls'), ...five(() => runs('ls'))]);
      return { 'The first sandboxed command, ms': first, 'Each later sandboxed command, ms': median(later) };
    },
  },
};
