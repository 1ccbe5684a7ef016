import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { KEY } from '../support/app.ts';
import { makeHome, ROOT } from '../support/home.ts';
import { calls, says, streams } from '../support/model.ts';
import { cpuMeter, latency, peakMegabytes, settled, timed } from './measure.ts';

// Real text, from Pi's package, so that nothing here was written to suit the product.
const piFile = (path) => readFileSync(join(ROOT, 'node_modules/@earendil-works/pi-coding-agent', path), 'utf8');
const firstLines = (path, count) => piFile(path).split('\n').slice(0, count).join('\n');

async function streamCpu(t, program, text) {
  const app = await settled(t, program, { model: [streams([...text.match(/[\s\S]{1,12}/gu), '\n\nFINISHED'], 2)] });
  const spent = cpuMeter(app.pid);
  await latency(app, 'go\r', 'FINISHED');
  return spent();
}

export const COCKPIT_CASES = {
  print: {
    againstPi: true,
    async measure({ t, program }) {
      const home = await makeHome(t);
      await home.run(['-p', 'warm up'], { program });
      return { '`-p`, one turn, ms': await timed(() => home.run(['-p', 'hello'], { program })) };
    },
  },

  prose: {
    sizes: [40, 400],
    unit: 'lines',
    againstPi: true,
    measure: async ({ t, program, size }) => ({
      'Stream of Markdown, CPU ms': await streamCpu(t, program, firstLines('docs/extensions.md', size)),
    }),
  },

  code: {
    sizes: [80, 800],
    unit: 'lines',
    againstPi: true,
    measure: async ({ t, program, size }) => ({
      'Stream of one code block, CPU ms': await streamCpu(
        t,
        program,
        `~~~~js\n${firstLines('dist/main.js', size)}\n~~~~`,
      ),
    }),
  },

  bash: {
    sizes: [20, 200],
    unit: 'MB',
    againstPi: true,
    async measure({ t, program, size }) {
      const command = `base64 /dev/zero | head -c ${size}000000`;
      const app = await settled(t, program, { model: [calls('bash', { command }), says('FINISHED')] });
      return {
        '`bash` output, turn ms': await latency(app, 'go\r', 'FINISHED'),
        '`bash` output, peak MB': peakMegabytes(app.pid),
      };
    },
  },

  call: {
    sizes: [1, 10_000],
    unit: 'calls',
    async measure({ t, size }) {
      const home = await makeHome(t);
      await home.run(['call', 'bg_list']);
      return {
        '`call -`, start to exit, ms': await timed(() =>
          home.run(['call', '-'], { input: '{"action":"bg_list"}\n'.repeat(size) }),
        ),
      };
    },
  },

  background: {
    sizes: [1000, 5_000_000],
    unit: 'lines',
    async measure({ t, size }) {
      const child = (await makeHome(t)).start(['call', '-']);
      const replies = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
      const call = async (action, input) => {
        child.stdin.write(`${JSON.stringify({ action, input })}\n`);
        return JSON.parse((await replies.next()).value).result;
      };
      await call('bg_start', { command: 'true' });
      const start = await timed(() => call('bg_start', { command: `seq ${size}; sleep 60` }));
      while ((await call('bg_status', { id: 'bt-2' })).lastLine !== String(size)) await sleep(20);
      return {
        '`bg_start`, ms': start,
        '`bg_status`, ms': await timed(() => call('bg_status', { id: 'bt-2' })),
        '`bg_kill`, ms': await timed(() => call('bg_kill', { ids: ['bt-2'] })),
      };
    },
  },

  palette: {
    sizes: [10, 1000],
    unit: 'templates',
    async measure({ t, program, size }) {
      const words = [
        ...new Set(
          piFile('docs/extensions.md')
            .toLowerCase()
            .match(/[a-z]{5,}/g),
        ),
      ];
      const template = (_, index) => [
        `prompts/${words[index % words.length]}-${index}.md`,
        `${words.slice(index % 99, (index % 99) + 8).join(' ')}\n`,
      ];
      const app = await settled(t, program, { agent: Object.fromEntries(Array.from({ length: size }, template)) });
      const open = await latency(app, KEY.f2, 'Type to search');
      await latency(app, 'se', '› se');
      return { 'Palette opens, ms': open, 'Palette key, ms': await latency(app, 't', '› set') };
    },
  },

  ps: {
    sizes: [1000, 40_000],
    unit: 'lines',
    async measure({ t, program, size }) {
      const app = await settled(t, program);
      app.send(`/bg seq -f $'\\e[32mGET\\e[0m /api/items/%g 200 in 12 ms' ${size}`);
      await app.sees('✓ bt-1');
      await latency(app, KEY.alt('2') + KEY.f7, '1 ended');
      return {
        '`/ps` opens a log, ms': await latency(app, KEY.enter, 'stderr'),
        '`/ps` scrolls a page, ms': await latency(app, KEY.pageUp, 'follows the end'),
        '`/ps` searches, ms': await latency(app, '/\x1b[200~items/777 \x1b[201~', '1 of 1'),
      };
    },
  },

  flood: {
    async measure({ t, program }) {
      const app = await settled(t, program);
      app.send('/bg yes');
      await app.sees('1 background process');
      const latencies = [];
      for (let count = 1; count <= 50; count++) {
        latencies.push(await latency(app, 'z', 'z'.repeat(count)));
        await sleep(30);
      }
      latencies.sort((a, b) => a - b);
      return {
        'Key beside a background `yes`, median ms': latencies[25],
        'Key beside a background `yes`, worst of 50, ms': latencies[49],
      };
    },
  },

  idle: {
    runs: 1,
    async measure({ t, program }) {
      const app = await settled(t, program);
      const percent = async () => {
        const spent = cpuMeter(app.pid);
        await sleep(30_000);
        return spent() / 300;
      };
      // V8 compacts its heap once, some seconds after a start.
      await sleep(25_000);
      const shown = await percent();
      await latency(app, KEY.f4, 'show panes');
      await sleep(2000);
      return { 'Idle for 30 s, % of a core': shown, 'Idle for 30 s, panes hidden, % of a core': await percent() };
    },
  },
};
