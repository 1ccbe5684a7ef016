import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { assertTerminalRestored, KEY, launch, openTerminal } from '../support/app.ts';
import { makeHome, PROGRAM } from '../support/home.ts';
import { CUT, held, neverStops, says, streams } from '../support/model.ts';
import { rowsOf } from '../support/screen.ts';

const TITLES = ['Swarm', 'Processes', 'Pipeline', 'Triplets', 'Host'];

/** The panes' left border is in one column on every row. */
function bordersAreAligned(app) {
  const columns = Array.from({ length: app.screen.cols }, (_, x) => x);
  const rows = Array.from({ length: app.screen.rows - 1 }, (_, y) => y);
  return columns.some((x) => rows.every((y) => /^[│├╭]$/.test(app.cell(x, y).getChars())));
}

/** The cockpit started from an interactive shell, as a person starts it. */
async function fromShell(t, options = {}) {
  const home = await makeHome(t, { ...options, env: { PS1: 'shell> ', ...options.env } });
  const app = openTerminal(t, home, ['bash', '--norc', '--noprofile', '--noediting'], { cols: 120, rows: 30 });
  await app.sees('shell>');
  app.press(`echo earlier-$((1+1)); sh -c 'echo $$ > pid; exec ${PROGRAM.join(' ')}'\r`);
  await app.sees(/CPU +\d+%/);
  return app;
}

async function assertShellIsSound(app) {
  await app.until(() => app.screen.buffer.active.type === 'normal' && /shell> *$/.test(app.text.trimEnd()));
  assertTerminalRestored(app);
  app.press('stty -a | grep -oE " -?(echo|icanon) " | tr -d "\\n"; echo checked-$((1+1))\r');
  await app.sees(/ icanon +echo checked-2/);
}

test('a long reply scrolls beside the panes, whole, with no screen clears', async (t) => {
  const lines = Array.from({ length: 200 }, (_, index) => `Reply line ${index + 1}.\n\n`);
  const app = await launch(t, { cols: 120, rows: 24, model: [streams(lines, 4)] });
  const from = app.output.length;
  app.send('go');
  await app.sees('Reply line 200.');
  assert.doesNotMatch(app.output.slice(from), /\x1b\[[23]?J|\x1bc/);
  assert.ok(bordersAreAligned(app));
  for (const title of TITLES) assert.match(app.text, new RegExp(`─ ${title} ─`));
  await app.quit();
  const transcript = rowsOf(app.screen, { scrollback: true }).flatMap((row) => row.match(/Reply line \d+\./) ?? []);
  assert.deepEqual(
    transcript,
    lines.map((line) => line.trim()),
  );
});

test('each resize gives one complete frame, down to 5x3 and back', async (t) => {
  const app = await launch(t);
  app.press('漢字 draft');
  await app.sees('漢字 draft');
  app.resize(60, 20);
  await app.until(() => app.rows.length === 20 && /CPU \d+%/.test(app.status) && !app.text.includes('Swarm'));
  assert.match(app.text, /漢字 draft/);
  app.resize(5, 3);
  await app.until(() => app.rows.length === 3);
  app.resize(140, 40);
  await app.until(() => app.rows.length === 40 && bordersAreAligned(app) && app.text.includes('漢字 draft'));
  assert.equal(app.text.match(/draft/g).length, 1);
  assert.equal(app.text.match(/F2 palette/g).length, 1);
});

test('wide characters wrap beside a pane and leave its border straight', async (t) => {
  const app = await launch(t, { cols: 121, model: [says(`${'表🚀'.repeat(60)} end`)] });
  app.send('go');
  await app.sees(' end');
  assert.equal(app.text.match(/表/g).length, 60);
  assert.equal(app.text.match(/🚀/g).length, 60);
  assert.ok(bordersAreAligned(app));
});

test('a paste is one unsent draft, and 300 lines queued mid-reply all reach the model', async (t) => {
  const first = held('Thinking it over.', ' Finished.');
  const app = await launch(t, { model: [first, says('Got them.')] });
  app.paste('one\rtwo\rthree');
  await app.sees(/one.*\ntwo.*\nthree/);
  assert.equal(app.model.requests.length, 0);
  app.press(KEY.enter);
  await app.sees('Thinking it over.');
  const many = Array.from({ length: 300 }, (_, index) => `pasted line ${index}`).join('\n');
  app.send(many);
  await app.sees('Steering');
  first.release();
  assert.deepEqual((await app.request(2)).prompts, ['one\ntwo\nthree', many]);
});

test('text and Enter in one write are submitted once', async (t) => {
  const app = await launch(t, { model: [says('pong')] });
  app.press('ping\r');
  await app.sees('pong');
  assert.deepEqual(
    app.model.requests.map(({ prompts }) => prompts),
    [['ping']],
  );
});

test('a model that never stops leaves the keys working, and Esc ends it', async (t) => {
  const app = await launch(t, { model: [neverStops(), says('Next answer.')] });
  app.send('go');
  await app.sees(/endless line \d\d\d/);
  app.press('typed meanwhile', KEY.f2);
  await app.sees('Type to search');
  app.press(KEY.esc);
  await app.sees('typed meanwhile');
  app.press(KEY.esc);
  await app.sees('Operation aborted');
  app.press(KEY.enter);
  await app.sees('Next answer.');
});

test('a cut stream keeps what had arrived and says that it failed', async (t) => {
  async function* cut() {
    yield* streams(
      Array.from({ length: 40 }, (_, index) => `w${index} `),
      8,
    )();
    yield CUT;
  }
  const app = await launch(t, { model: [cut], pi: { retry: { enabled: false } } });
  app.send('go');
  await app.sees('Error:');
  assert.match(app.text, /w38 w39/);
});

const CRASHER = {
  'extensions/crash.js': `export default (pi) => pi.registerCommand('crash', { handler() { setTimeout(() => { throw new Error('boom'); }); } });`,
};
const WAYS_OUT = {
  '/quit': (app) => app.send('/quit'),
  'Ctrl+D': (app) => app.press(KEY.ctrl('d')),
  'SIGTERM, with an overlay open': async (app) => {
    app.press(KEY.f2);
    await app.sees('Type to search');
    process.kill(Number(app.read('pid')), 'SIGTERM');
  },
  SIGINT: (app) => process.kill(Number(app.read('pid')), 'SIGINT'),
  'an uncaught exception': async (app) => {
    app.send('/crash');
    await app.sees('boom');
  },
};
for (const [way, leave] of Object.entries(WAYS_OUT)) {
  test(`the terminal is sound after ${way}`, async (t) => {
    const app = await fromShell(t, { agent: CRASHER });
    await leave(app);
    await assertShellIsSound(app);
    assert.ok(rowsOf(app.screen, { scrollback: true }).includes('earlier-2'), 'earlier scrollback survives');
  });
}

test('Ctrl+Z gives the shell back, and fg the whole cockpit', async (t) => {
  const app = await fromShell(t);
  app.press('my draft', KEY.ctrl('z'));
  await app.sees('Stopped');
  await assertShellIsSound(app);
  app.press('fg\r');
  await app.until(() => /CPU +\d+%/.test(app.text) && app.text.includes('my draft') && bordersAreAligned(app));
});

test('the external editor gets the terminal, and its text comes back', async (t) => {
  const editor = '#!/bin/sh\nprintf "editor asks: "; read -r line; echo "$line" > "$1"\n';
  const app = await fromShell(t, { files: { edit: editor }, env: { VISUAL: './edit' } });
  app.press(KEY.ctrl('g'));
  await app.sees('editor asks:');
  assertTerminalRestored(app);
  app.press('from the editor\r');
  await app.until(() => /CPU +\d+%/.test(app.text) && app.text.includes('from the editor') && bordersAreAligned(app));
});

test('what extensions and MCP servers print goes to a log, not over the screen', async (t) => {
  const server = `
    setInterval(() => console.error('\\x1b[2Jserver noise'), 5);
    require('node:readline').createInterface({ input: process.stdin }).on('close', process.exit).on('line', (line) => {
      const { id, method, params } = JSON.parse(line);
      const results = {
        initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 'noisy', version: '1' } },
        'tools/list': { tools: [{ name: 'hello', description: 'Says hello', inputSchema: { type: 'object' } }] },
      };
      if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result: results[method] ?? {} }));
    });`;
  const chatty = `export default (pi) => pi.registerCommand('chat', { handler(_, { ui }) { console.clear(); process.stdout.write('\\x1b[2K\\r\\x1b]9;done\\x07'); console.log('stray out'); console.error('stray err'); ui.notify('chatted'); } });`;
  const mcp = { mcpServers: { noisy: { command: process.execPath, args: ['-e', server], exposure: 'direct' } } };
  const app = await launch(t, { agent: { 'mcp.json': mcp, 'extensions/chatty.js': chatty }, model: [says('ok')] });
  app.send('/chat');
  await app.sees('chatted');
  app.send('hi');
  assert.ok((await app.request(1)).tools.some((name) => name.endsWith('hello')));
  assert.doesNotMatch(app.output, /stray|server noise/);
  assert.ok(app.output.includes('\x1b]9;done\x07'));
  assert.ok(bordersAreAligned(app));
  assert.equal(readFileSync(join(app.agentDir, 'custom-pi.log'), 'utf8'), 'stray out\nstray err\n');
});

test("an extension's forced redraw repairs the whole screen", async (t) => {
  const wipes = `import { writeSync } from 'node:fs'; export default (pi) => pi.registerCommand('wipe', { handler: (_, { ui }) =>
    ui.custom((tui, _theme, _keys, done) => { writeSync(1, '\\x1b[2J'); tui.requestRender(true); done(); ui.notify('wiped'); return { render: () => [], invalidate() {} }; }) });`;
  const app = await launch(t, { agent: { 'extensions/wipes.js': wipes } });
  app.send('/wipe');
  await app.sees('wiped');
  assert.ok(bordersAreAligned(app));
});

test('with stdin piped it prints plainly, as Pi does', async (t) => {
  const home = await makeHome(t, { model: [says('Plain answer.')] });
  assert.deepEqual(await home.run([], { input: 'a piped prompt' }), { stdout: 'Plain answer.\n', stderr: '', code: 0 });
});

test('an error at the start is left readable on the ordinary screen', async (t) => {
  const app = await launch(t, { args: ['--session', 'no-such-session'], wait: false });
  assert.equal((await app.exited).exitCode, 1);
  assert.match(app.text, /No session found matching 'no-such-session'/);
  assertTerminalRestored(app);
});

test('with no model it opens, says how to log in, and keeps the prompt', async (t) => {
  const app = await launch(t, { model: null });
  await app.sees('/login');
  app.send('please keep this prompt');
  await app.sees(/Error: No (API key|model)/);
  await app.sees(/─│\nplease keep this prompt/);
  app.press(KEY.f2, 'login', KEY.enter);
  await app.sees(/API key/i);
  app.press(KEY.esc);
  await app.sees(/─│\nplease keep this prompt/);
});

test('quitting at any moment of the work that follows the start ends the program', async (t) => {
  const home = await makeHome(t);
  for (let afterMs = 0; afterMs <= 300; afterMs += 60) {
    const app = await launch(t, { home });
    await sleep(afterMs);
    await app.quit();
    assert.equal(app.exit.exitCode, 0);
  }
});
