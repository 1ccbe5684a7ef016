import assert from 'node:assert/strict';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { KEY, launch } from '../support/app.ts';
import { writeFiles } from '../support/home.ts';
import { calls, held, says } from '../support/model.ts';
import { childrenOf, isListening, isRunning, STUBBORN_SERVER, stubbornServer } from '../support/processes.ts';
import { until } from '../support/until.ts';

const ON_CUE = 'until [ -e cue ]; do sleep 0.02; done';
const cue = (app) => writeFiles(app.project, { cue: '' });
const noticesIn = ({ prompts }) => prompts.filter((prompt) => prompt.includes('A background process has ended'));
const logFolders = (home) => readdirSync(home.tmp).filter((name) => name.startsWith('custom-pi-processes-'));

test('a process shows in the pane and the widget, and its end wakes the model exactly once', async (t) => {
  const command = `echo "ready on http://localhost:5173/"; ${ON_CUE}; echo built; echo oops >&2; exit 3`;
  const app = await launch(t, {
    cols: 200,
    model: [
      calls('bg_start', { command, title: 'vite' }),
      says('Started it.'),
      says('It failed.'),
      says('Anything else.'),
    ],
  });
  app.send('start it');
  await app.sees('Started it.');
  await app.sees(/● vite +:5173 +ready on/);
  await app.sees(/│ bt-1 stdout.*\n.*│ ready on http:\/\/localhost:5173\//);
  assert.match(app.text, /1 background process running · \/ps/);
  assert.deepEqual(app.model.requests[0].tools, [
    'read',
    'bash',
    'edit',
    'write',
    'bg_start',
    'memory_search',
    'tool_search',
  ]);
  assert.ok(app.model.requests[1].tools.includes('bg_status'));

  cue(app);
  await app.sees('It failed.');
  await app.sees(/✗ vite/);
  assert.doesNotMatch(app.text, /background process running/);
  app.send('more');
  const [notice, ...others] = noticesIn(await app.request(4));
  assert.match(notice, /bt-1 "vite": failed \(exit 3\)[\s\S]*stdout:\n.*\nbuilt\n\nstderr:\noops/);
  assert.deepEqual([others, app.model.requests.length], [[], 4]);
});

test('a notice waits for the turn to end, and is dropped if bg_status has told of the ending', async (t) => {
  const working = held('Still working.', ' Done now.');
  async function* checkAfterBothEnd() {
    await app.sees(/✓ two/);
    await app.sees(/✓ one/);
    yield* calls('bg_status', { id: 'bt-1' })();
  }
  const starts = ['one', 'two'].map((title) => calls('bg_start', { command: `echo ${title}-output`, title }));
  const app = await launch(t, { model: [...starts, checkAfterBothEnd, working, says('Noted.')] });
  app.send('go');
  await app.sees('Still working.');
  assert.match(app.model.requests[3].results.at(-1), /bt-1 "one": done \(exit 0\)[\s\S]*one-output/);
  assert.deepEqual(noticesIn(app.model.requests[3]), []);
  working.release();
  const notices = noticesIn(await app.request(5));
  assert.equal(notices.length, 1);
  assert.match(notices[0], /bt-2 "two"/);
});

test("a person's own process is told to the model without a paid turn", async (t) => {
  const app = await launch(t, { model: [says('I saw it.')] });
  app.send('/bg echo by hand');
  await app.sees('✓ bt-1 "echo by hand": done');
  app.send('what happened?');
  await app.sees('I saw it.');
  assert.deepEqual(
    app.model.requests.map((request) => noticesIn(request).length),
    [1],
  );
});

test('a model finds the other tools by search, and wrong arguments get a clear error', async (t) => {
  const model = [
    calls('bg_list', {}),
    calls('tool_search', { query: 'stop a background process' }),
    calls('bg_kill', { ids: ['bt-9'] }),
    calls('bg_start', { cmd: 'ls' }),
    calls('bg_start', { command: 'ls', working_dir: 'nowhere' }),
    says('Enough.'),
  ];
  const app = await launch(t, { model });
  app.send('go');
  const { results } = await app.request(6);
  const expected = [
    /not loaded yet. Call tool_search/,
    /bg_kill/,
    /No background process has the id "bt-9"/,
    /command/,
    /nowhere does not exist/,
  ];
  for (const [index, pattern] of expected.entries()) assert.match(results[index], pattern);
});

test('/ps lists, follows, toggles streams, scrolls, searches and kills', async (t) => {
  const app = await launch(t, { cols: 100, rows: 24 });
  app.send(
    `/bg seq -f 'row %g.' 300; echo to stderr >&2; ${ON_CUE}; printf '10%%\\r55%%\\r\\033[32m100%%\\033[0m done\\n'; sleep 60`,
  );
  await app.sees('1 background process');
  app.send('/bg true');
  await app.sees('✓ bt-2');
  app.send('/ps');
  await app.sees(/1 running · 1 ended[\s\S]*● bt-1.*running[\s\S]*✓ bt-2.*done \(exit 0\)/);
  app.press('j', 'k', KEY.enter);
  await app.sees('row 300.');
  cue(app);
  await app.sees('│ 100% done');
  const { x, y } = app.find('│ 100% done');
  assert.equal(app.cell(x + 2, y).getFgColor(), 2);

  app.press('g');
  await app.sees('│ row 1. ');
  app.press('/', 'ROW 15');
  await app.sees('1 of 11');
  app.press(KEY.enter, 'n');
  await app.sees(/│ row 150\.[\s\S]*2 of 11/);
  const match = app.find('│ row 150.');
  assert.ok(app.cell(match.x + 2, match.y).isInverse());
  app.press(KEY.esc, 'G', KEY.pageUp);
  await app.sees('G follows the end');
  app.press('t');
  await app.sees('│ to stderr');
  app.press('x');
  await app.sees('■ killed');
  app.press(KEY.esc);
  await app.sees('0 running · 2 ended');
  app.press(KEY.esc);
  await app.sees('─ Swarm');
});

test('a flood is capped on disk, shown as cut, and leaves typing working', async (t) => {
  const app = await launch(t, { agent: { 'custom-pi.yaml': 'processes:\n  max_log_mb: 4\n' } });
  app.send('/bg yes');
  await app.sees('1 background process');
  app.press('typed in a flood');
  await app.sees('typed in a flood');
  app.press(KEY.alt('2'), KEY.enter);
  await app.sees(/stdout (\d\d\d MiB|[\d.]+ GiB)/);
  app.press('x');
  await app.sees('■ killed');
  assert.match(app.text, /Truncated\. Its start, up to the size limit, is in .*bt-1\.stdout\.log/);
  const { size, mode } = statSync(join(app.tmp, logFolders(app)[0], 'bt-1.stdout.log'));
  assert.deepEqual([Math.floor(size / 1024), mode & 0o777], [4096, 0o600]);
});

test('escape sequences from a process never reach the terminal', async (t) => {
  const app = await launch(t);
  app.send("/bg printf 'a\\033]52;c;aGk=\\007b\\033[?1049l\\033]0;pwned\\007c\\033[6n\\n'");
  await app.sees('✓ bt-1');
  app.send('/ps bt-1');
  await app.sees('│ abc');
  assert.doesNotMatch(app.output, /\x1b\]52|\x1b\[\?1049l|\x1b\]0;pwned|\x1b\[6n/);
});

test('what the bash tool leaves running returns at once, shows in /ps and ends at quit', async (t) => {
  const app = await launch(t, {
    model: [calls('bash', { command: 'sleep 300 & echo "started $!"' }), says('Left it.')],
  });
  app.send('go');
  const pid = Number((await app.request(2)).results[0].match(/started (\d+)/)[1]);
  assert.match(app.model.requests[1].results[0], /is now the background process bt-1/);
  await app.sees(/● sleep 30/);
  assert.ok(isRunning(pid));
  await app.quit();
  assert.equal(isRunning(pid), false);
});

test('commands that want a keyboard end promptly, and never take it', async (t) => {
  const commands = [
    'cat',
    'git init -q && git config core.editor "sleep 300 #" && git commit --allow-empty',
    'read x < /dev/tty',
  ];
  const app = await launch(t, {
    model: [...commands.map((command) => calls('bash', { command })), says('All ended.')],
  });
  app.send('go');
  await app.sees('All ended.');
  assert.match(app.model.requests[3].results[1], /empty commit message/);
});

const ENDINGS = {
  bg_kill: async (app) => {
    app.model.add(calls('bg_kill', { ids: ['bt-1'] }), says('Killed it.'));
    app.send('stop it');
    await app.sees('Killed it.');
  },
  '/reload': async (app) => {
    app.send('/reload');
    await app.sees('Reloaded');
    assert.match(app.text, /bt-1 .*: killed/);
  },
  '/new': async (app) => {
    app.send('/new');
    await app.sees('Stopped bt-1');
  },
  quit: (app) => app.quit(),
};
for (const [ending, end] of Object.entries(ENDINGS)) {
  test(`${ending} ends a grandchild that listens, ignores SIGTERM and has left the group`, async (t) => {
    const model = [calls('bg_start', { command: 'node daemon.cjs; sleep 300' }), says('Serving.')];
    const app = await launch(t, { files: STUBBORN_SERVER, model });
    app.send('go');
    await app.sees('Serving.');
    const server = await stubbornServer(app);
    assert.ok(await isListening(server.port));
    await end(app);
    assert.equal(server.isAlive(), false);
    assert.equal(await isListening(server.port), false);
    if (ending !== 'bg_kill') assert.deepEqual(logFolders(app), []);
    assert.ok(app.model.requests.every((request) => noticesIn(request).length === 0));
  });
}

async function servingCockpit(t) {
  const app = await launch(t, { files: STUBBORN_SERVER });
  app.send('/bg env -i PATH="$PATH" sh -c "node server.cjs"');
  await app.sees('Started bt-1');
  return { app, server: await stubbornServer(app) };
}

test('after kill -9 the processes and their logs are cleaned up at once', async (t) => {
  const { app, server } = await servingCockpit(t);
  process.kill(app.pid, 'SIGKILL');
  await until(() => !server.isAlive() && logFolders(app).length === 0);
  assert.equal(await isListening(server.port), false);
});

test("if the watchdog is killed too, the next start cleans up, and leaves a live cockpit's processes alone", async (t) => {
  const { app, server } = await servingCockpit(t);
  assert.equal((await app.run(['call', 'bg_list'])).stderr, '');
  assert.ok(server.isAlive());

  const watchdog = childrenOf(app.pid).find((child) => !childrenOf(child.pid).length && child.pid !== server.pid);
  for (const pid of [watchdog.pid, app.pid]) process.kill(pid, 'SIGKILL');
  await app.exited;
  await sleep(300);
  assert.ok(server.isAlive());
  const next = await launch(t, { home: app });
  await next.sees(/Ended \d process(es)? that a crashed custom-pi left running/);
  assert.equal(server.isAlive(), false);
});

test('a timeout that ends what a command left writing is reported as one', async (t) => {
  const command = '(while sleep 0.02; do echo tick; done) &';
  const app = await launch(t, { model: [calls('bash', { command, timeout: 0.05 })] });
  app.send('go');
  assert.match((await app.request(2)).results[0], /timed out/);
});
