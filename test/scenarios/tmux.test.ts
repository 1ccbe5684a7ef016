import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { test } from 'node:test';
import { afterwards, makeHome, PROGRAM } from '../support/home.ts';
import { calls, neverStops, says, streams } from '../support/model.ts';
import { isRunning, STUBBORN_SERVER, stubbornServer } from '../support/processes.ts';
import { needs } from '../support/programs.ts';
import { until } from '../support/until.ts';

const options = needs('tmux');

/** The cockpit in a tmux server of its own, with no configuration. */
async function inTmux(t, { size = [80, 24], extendedKeys = 'off', ...rest } = {}) {
  const home = await makeHome(t, rest);
  const base = ['-u', '-f', '/dev/null', '-S', join(home.root, 'tmux')];
  const tmux = (...args) =>
    execFileSync('tmux', [...base, ...args], { env: home.env, cwd: home.project, encoding: 'utf8' });
  const start = ['new-session', '-d', '-x', `${size[0]}`, '-y', `${size[1]}`, `exec ${PROGRAM.join(' ')}`];
  tmux('start-server', ';', 'set', '-g', 'extended-keys', extendedKeys, ';', ...start);
  const pid = Number(tmux('display', '-p', '#{pane_pid}'));
  afterwards(t, async () => {
    spawnSync('tmux', [...base, 'kill-server']);
    await until(() => !isRunning(pid));
  });
  const screen = () => tmux('capture-pane', '-p');
  const sees = (pattern) =>
    until(
      () => pattern.test(screen()),
      () => `${pattern}. The screen:\n${screen()}`,
    );
  await sees(/CPU +\d+%/);
  return { ...home, tmux, pid, screen, sees };
}

test('under tmux, a stream with wide characters leaves every border and pane in place', options, async (t) => {
  const lines = Array.from({ length: 200 }, (_, index) => `- item ${index} 表🚀 ${'x'.repeat(index % 40)}\n`);
  const app = await inTmux(t, { size: [120, 30], model: [streams([...lines, '\nThe end.'], 3)] });
  app.tmux('send-keys', 'go', 'Enter');
  await app.sees(/The end\./);
  await app.sees(/─│\n +│\n─/);
  const rows = app.screen().split('\n').slice(0, 29);
  assert.deepEqual(new Set(rows.map((row) => row.replace(/表|🚀/gu, '..').search(/[│├╭]/))), new Set([84]));
  const items = rows.flatMap(
    (row) =>
      row
        .match(/item (\d+) 表🚀 ?(x*) *[│├╭]/u)
        ?.slice(1, 3)
        .join(':') ?? [],
  );
  assert.ok(items.length > 15);
  assert.deepEqual(
    items,
    items.map((_, at) => 200 - items.length + at).map((index) => `${index}:${'x'.repeat(index % 40)}`),
  );
  assert.equal(app.screen().match(/─ (Swarm|Processes|Pipeline|Triplets|Host) ─/g).length, 5);
});

for (const extendedKeys of ['off', 'on']) {
  test(`under tmux with extended keys ${extendedKeys}, pasting and the palette keys work`, options, async (t) => {
    const app = await inTmux(t, { extendedKeys, model: [says('Three lines.')] });
    for (const key of ['F2', 'M-k']) {
      app.tmux('send-keys', key);
      await app.sees(/Type to search/);
      app.tmux('send-keys', 'C-c');
      await app.sees(/F2 palette/);
    }
    app.tmux('set-buffer', 'one\ntwo\nthree', ';', 'paste-buffer', '-p');
    await app.sees(/one\ntwo\nthree/);
    assert.equal(app.model.requests.length, 0);
    app.tmux('send-keys', 'Enter');
    await app.sees(/Three lines\./);
    assert.deepEqual(app.model.requests[0].prompts, ['one\ntwo\nthree']);
  });
}

test('killing the tmux pane mid-stream ends the program and its children', options, async (t) => {
  const model = [calls('bg_start', { command: 'sh -c "node server.cjs"' }), neverStops()];
  const app = await inTmux(t, { files: STUBBORN_SERVER, model });
  app.tmux('send-keys', 'go', 'Enter');
  await app.sees(/endless line/);
  const server = await stubbornServer(app);
  app.tmux('kill-pane');
  await until(() => !isRunning(app.pid) && !server.isAlive());
  assert.equal(server.isAlive(), false);
});
