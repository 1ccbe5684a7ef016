import { appendFileSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { KEY } from '../support/app.ts';
import { frontEnd } from '../support/calls.ts';
import { filesUnder, makeHome, ROOT, writeFiles } from '../support/home.ts';
import { says } from '../support/model.ts';
import { entryLine, writeSession } from '../support/sessions.ts';
import { latency, median, peakMegabytes, percentile, settled, timed } from './measure.ts';

const PER_SESSION = 500;
const MB = 1e6;

/** Seeded texts with the words of the installed packages' docs, as frequent as they are there. */
function writer() {
  const docs = filesUnder(join(ROOT, 'node_modules')).filter(
    (path) => path.endsWith('.md') && !path.includes('.cache'),
  );
  const words = docs.flatMap((path) => readFileSync(path, 'utf8').match(/\S{1,40}/g) ?? []);
  let seed = 1;
  const below = (limit) => {
    seed = (seed * 48_271) % 2_147_483_647;
    return seed % limit;
  };
  const phrase = (length, from = below(words.length - length)) => words.slice(from, from + length).join(' ');
  return {
    query: () => phrase(3 + below(12)),
    message: (phrases = 1 + below(6)) => Array.from({ length: phrases }, () => phrase(8)).join(' '),
  };
}

function writeHistory(home, entries, write) {
  for (let done = 0; done < entries; done += PER_SESSION) {
    writeSession(
      home,
      Array.from({ length: PER_SESSION }, () => write.message()),
      { at: 1.7e12 + done * 1000 },
    );
  }
}

async function times(count, work) {
  const all = [];
  for (let index = 0; index < count; index++) all.push(await timed(() => work(index)));
  return all;
}

/** Milliseconds from Enter until the model has the request, for each of many prompts. */
async function promptTimes(t, home, program, prompts) {
  const app = await settled(t, program, { home });
  const all = [];
  for (const [index, prompt] of prompts.entries()) {
    let began = 0;
    home.model.add(function* () {
      all.push(performance.now() - began);
      yield* says(`Reply ${index}.`)();
    });
    app.paste(`Tell me: ${prompt}`);
    await sleep(30);
    began = performance.now();
    app.press(KEY.enter);
    await app.sees(`Reply ${index}.`);
    await sleep(30);
  }
  await app.quit();
  return all;
}

async function keyTimes(app, goesOn) {
  const all = [];
  for (let key = 0; goesOn(key); key++) {
    all.push(
      await latency(
        app,
        KEY.ctrl('u') + String.fromCodePoint(0x3b1 + (key % 24)),
        String.fromCodePoint(0x3b1 + (key % 24)),
      ),
    );
    await sleep(40);
  }
  return all;
}

export const MEMORY_CASES = {
  search: {
    sizes: [100_000, 1_000_000],
    unit: 'messages',
    runs: 1,
    async measure({ t, size }) {
      const [home, write] = [await makeHome(t), writer()];
      writeHistory(home, size, write);
      const indexing = await timed(() => home.call('memory_search', { query: 'first' }));
      const { call, child } = frontEnd(home);
      await call('memory_search', { query: 'first' });
      const searches = await times(500, () => call('memory_search', { query: write.query(), k: 10 }));
      return {
        'Index history, s': indexing / 1000,
        '`memory_search` through `call -`, median, ms': median(searches),
        '`memory_search` through `call -`, p95, ms': percentile(searches, 0.95),
        'Its peak memory, MB': peakMegabytes(child.pid),
        'The database, MB': statSync(join(home.agentDir, 'session-state.db')).size / MB,
      };
    },
  },

  recall: {
    sizes: [10_000, 100_000],
    unit: 'messages',
    runs: 1,
    async measure({ t, program, size }) {
      const [home, write] = [await makeHome(t), writer()];
      writeHistory(home, size, write);
      await home.call('memory_search', { query: 'first' });
      const prompts = Array.from({ length: 100 }, write.query);
      const recalling = await promptTimes(t, home, program, prompts);
      writeFiles(home.agentDir, { 'custom-pi.yaml': 'memory:\n  recall: off' });
      const plain = await promptTimes(t, home, program, prompts);
      return {
        'Enter to request with recall, p95, ms': percentile(recalling, 0.95),
        'Enter to request without, p95, ms': percentile(plain, 0.95),
        'What recall adds to a prompt, p95, ms': percentile(
          recalling.map((ms, index) => ms - plain[index]),
          0.95,
        ),
      };
    },
  },

  indexing: {
    sizes: [1000],
    unit: 'MB of sessions',
    runs: 1,
    async measure({ t, program, size }) {
      const [home, write] = [await makeHome(t), writer()];
      const app = await settled(t, program, { home });
      const idle = await keyTimes(app, (key) => key < 400);
      // As in real sessions, most of the bytes are the output of tools.
      for (let bytes = 0; bytes < size * MB; ) {
        const path = writeSession(home, [], { at: 1.7e12 + bytes });
        const turn = () =>
          entryLine('user', write.message()) +
          entryLine('toolResult', write.message(60)) +
          entryLine('assistant', write.message(12));
        appendFileSync(path, Array.from({ length: PER_SESSION }, turn).join(''));
        bytes += statSync(path).size;
      }
      await sleep(10_000);
      app.press(KEY.ctrl('u'));
      app.send('/new');
      await sleep(1000);
      const { call } = frontEnd(home);
      let [isBusy, before] = [true, 0];
      const watching = timed(async () => {
        while (isBusy) {
          await sleep(1000);
          const { messages } = await call('memory_status');
          [isBusy, before] = [messages > before, messages];
        }
      });
      const busy = await keyTimes(app, () => isBusy);
      return {
        'Key latency when idle, median, ms': median(idle),
        'Key latency while indexing, median, ms': median(busy),
        'Key latency when idle, p99, ms': percentile(idle, 0.99),
        'Key latency while indexing, p99, ms': percentile(busy, 0.99),
        'Indexing in the cockpit, s': (await watching) / 1000,
        "The cockpit's peak memory, MB": peakMegabytes(app.pid),
      };
    },
  },

  facts: {
    sizes: [2000, 20_000],
    unit: 'records and triplets',
    runs: 1,
    async measure({ t, size }) {
      const [home, write] = [await makeHome(t), writer()];
      const { call } = frontEnd(home);
      const entity = (index) => `part ${Math.floor((index * 7919) % size) ** 2 % (size / 10)}`;
      // A text that looks like it has a secret is refused.
      const stores = await times(size / 2, () =>
        call('memory_store', { content: write.message(), ttlDays: 1 }).catch(() => {}),
      );
      await times(size / 2, (index) =>
        call('triplet_store', { subject: entity(index), predicate: 'uses', object: `part ${index}` }),
      );
      return {
        '`memory_store`, p95, ms': percentile(stores, 0.95),
        '`memory_search`, p95, ms': percentile(
          await times(200, () => call('memory_search', { query: write.query() })),
          0.95,
        ),
        '`triplet_list`, three hops, p95, ms': percentile(
          await times(200, (index) => call('triplet_list', { entity: entity(index), depth: 3, limit: 200 })),
          0.95,
        ),
        '`memory_prune`, ms': await timed(() => call('memory_prune')),
      };
    },
  },
};
