import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { KEY, launch } from '../support/app.ts';
import { writeFiles } from '../support/home.ts';
import { says } from '../support/model.ts';

const focusOf = (app) => app.status.trim().split(/\s+/)[0];
const focuses = (app, name) => app.until(() => focusOf(app) === name, `focus on ${name}`);
const PALETTE = 'Type to search';

test('five panes open beside Pi, with live figures and honest empty states', async (t) => {
  const app = await launch(t, { cols: 200, rows: 50 });
  assert.match(app.text, /Swarm.*\n.*\/agent TASK.*\n.*Processes.*\n.*\/bg COMMAND/);
  assert.match(app.text, /Pipeline.*\n.*No pipelines.*\n.*Triplets.*\n.*None yet/);
  assert.match(app.text, /CPU +\d+% +[▁-█] +\d+ cores?.*\n.*RAM +\d+%.* of [\d.]+ [MG]iB.*\n.*Load +\d+\.\d\d/);
  await app.sees(/CPU +\d+% +[▁-█]{2}/);
  assert.match(app.text, /[⠁-⣿]/);
});

test('keys focus, zoom and hide the panes, and the hints follow', async (t) => {
  const app = await launch(t);
  for (const name of ['Swarm', 'Processes', 'Pipeline', 'Triplets', 'Host', 'Pi']) {
    app.press(name === 'Host' ? KEY.alt('o') : KEY.f6);
    await focuses(app, name);
    assert.match(app.status, name === 'Pi' ? /F2 palette/ : /Esc back to Pi.*F7 zoom.*F4 hide/);
  }
  app.press(KEY.alt('5'), KEY.enter);
  await app.until(() => app.rows[0].startsWith('╭─ Host'));
  app.press(KEY.f7, KEY.f4);
  await app.sees('Alt+5 brings it back');
  assert.doesNotMatch(app.text, /─ Host|CPU/);
  app.press(KEY.alt('5'));
  await app.sees('─ Host');
  app.press(KEY.esc);
  await focuses(app, 'Pi');
  app.press(KEY.f4);
  await app.until(() => app.rows.includes('─'.repeat(140)) && !app.text.includes('Swarm'));
  app.send('/panes');
  await app.sees('─ Swarm');
});

test('typing while a pane has the focus goes to the conversation', async (t) => {
  const app = await launch(t, { model: [says('Heard.')] });
  app.send('/bg sleep 60');
  await app.sees('1 background process');
  const letters = [...'hzxjkgGq?/ '];
  for (const letter of letters) app.press(KEY.alt('2'), letter);
  app.press(KEY.alt('2'), 'cut', KEY.alt('2'), '\x1b[119;5u', 'end\r');
  assert.equal((await app.request(1)).prompts.at(-1), `${letters.join('')}end`);
  assert.match(app.text, /● sleep 60/);
});

test('with the panes hidden nothing is drawn', async (t) => {
  const app = await launch(t);
  app.press(KEY.f4);
  await app.sees('show panes');
  await app.until(() => app.rows.includes('─'.repeat(140)));
  const { length } = app.output;
  await sleep(2500);
  assert.equal(app.output.length, length);
});

test('at 40x10 the panes fold into the status line, and every overlay fits', async (t) => {
  const app = await launch(t, { cols: 40, rows: 10, model: [says('Tiny but fine.')] });
  app.send('hello');
  await app.sees('Tiny but fine.');
  app.send('/bg echo small output; sleep 60');
  await app.until(() => app.status.includes('1 running'));
  const overlays = [
    [KEY.alt('5'), /RAM +\d+%/],
    [KEY.alt('2'), /● bt-1/],
    [KEY.enter, /│ small output/],
    [KEY.f1, /Open the palette/],
    [KEY.f2, /\/bg/],
  ];
  for (const [key, content] of overlays) {
    app.press(key);
    await app.sees(content);
    assert.match(app.rows[0], /^╭─.*╮$/);
    assert.match(app.rows[8], /^╰─+╯$/);
    assert.match(app.status, /Esc/);
  }
});

test("at 40x10 Pi's selectors get every row", async (t) => {
  const app = await launch(t, { cols: 40, rows: 10 });
  app.send('/model');
  await app.sees('→');
  app.press(KEY.esc);
  await focuses(app, 'Pi');
});

test('keys that come with a command reach what it opens', async (t) => {
  const app = await launch(t);
  app.press('/palette\rthem');
  await app.sees('› them');
});

test("the palette leaves an extension's open dialog to be answered", async (t) => {
  const asks = `export default (pi) => pi.registerCommand('ask', { handler: async (_, { ui }) => ui.notify('chose ' + await ui.select('Which?', ['tea', 'ale'])) });`;
  const app = await launch(t, { agent: { 'extensions/asks.js': asks } });
  app.send('/ask');
  await app.sees('Which?');
  app.press(KEY.f2, 'settings\r');
  await app.sees('Answer or close the dialog first');
  app.press(KEY.enter);
  await app.sees('chose tea');
});

test("every palette key opens it, and Ctrl+K stays Pi's", async (t) => {
  const app = await launch(t);
  for (const key of [KEY.f2, KEY.alt('k'), '\x1b[107;6u', '\x1b[27;6;75~', '\x1b[200~/palette\x1b[201~\r']) {
    app.press(key);
    await app.sees(PALETTE);
    app.press(KEY.esc);
    await app.loses(PALETTE);
  }
  app.press('kept', 'cut this');
  await app.sees('keptcut this');
  app.press('\x1b[D'.repeat(8), KEY.ctrl('k'));
  await app.loses('cut this');
  assert.doesNotMatch(app.text, /Type to search/);
});

test('keys typed before the panes have loaded reach the palette in order', async (t) => {
  const app = await launch(t, { wait: false });
  await app.until(() => app.output);
  app.press(KEY.f2, 'help\r');
  await app.sees('In a focused pane');
});

test("the palette finds actions, Pi's commands, extensions, skills and templates, and keeps the draft", async (t) => {
  const agent = {
    'skills/brew-tea/SKILL.md': '---\nname: brew-tea\ndescription: Makes a pot\n---\nBoil water.',
    'prompts/triage.md': '---\ndescription: Sort the bugs\n---\nTriage $1',
    'extensions/greet.js': `export default (pi) => pi.registerCommand('greet', { description: 'Wave', handler: (_, { ui }) => ui.notify('waved') });`,
  };
  const app = await launch(t, { agent, model: [says('Sorted.')] });
  app.press('my draft');
  const searches = {
    brwtea: /\/skill:brew-tea +Makes a pot +skill/,
    'select model': /\/model .*Ctrl\+L +Pi/,
    bgkil: /bg_kill +Stop/,
  };
  for (const [query, row] of Object.entries(searches)) {
    app.press(KEY.f2, query);
    await app.until(() => app.text.includes(`› ${query}`) && row.test(app.rows[app.find('› ').y + 2]));
  }
  app.press(KEY.f2, 'greet\r');
  await app.sees('waved');
  app.press(KEY.f2, 'session\r');
  await app.sees('Session Info');
  app.press(KEY.f2, 'triage\r');
  await app.sees('/triage my draft');
  app.press(KEY.enter);
  assert.deepEqual((await app.request(1)).prompts, ['Triage my']);
});

test('an action chosen in the palette asks for its input, and shows errors and its result', async (t) => {
  const app = await launch(t);
  app.press(KEY.f2, 'bg_start\r', KEY.enter);
  await app.sees('command is required');
  app.press('echo made > made.txt', KEY.tab, 'maker', KEY.enter);
  await app.sees('Started bt-1 "maker"');
  await app.until(() => app.read('made.txt') === 'made\n');
  app.press(KEY.esc);
  app.send('/doctor');
  await app.sees(/✓ Database/);
});

test("keys can be rebound, but never to one of Pi's", async (t) => {
  const agent = {
    'custom-pi.yaml': 'keys:\n  palette: F9\n  help: [Ctrl+L, F8]\n',
    'keybindings.json': { 'app.model.select': ['ctrl+l', 'f6'] },
  };
  const app = await launch(t, { agent });
  await app.sees('keys.help cannot be ctrl+l: Pi uses it');
  assert.match(app.status, /F9 palette +F8 help +Alt\+O panes/);
  app.press(KEY.f2, '\x1b[20~');
  await app.sees(PALETTE);
  app.press(KEY.esc, KEY.f6);
  await app.sees(/scripted \[scripted\]/);
  app.press(KEY.esc);

  writeFiles(app.agentDir, { 'custom-pi.yaml': 'panes:\n  show: host, processes\n' });
  app.send('/reload');
  await app.until(
    () => app.rows[0].includes('─ Host') && app.status.includes('F2 palette') && !app.text.includes('Swarm'),
  );
});

test('the mouse scrolls, focuses, and selects in the conversation without catching the panes', async (t) => {
  const reply = Array.from({ length: 60 }, (_, index) => `Line ${index} of the reply`).join('\n\n');
  // Over SSH, Pi copies through the terminal, where the test can see it.
  const app = await launch(t, { model: [says(reply)], env: { SSH_CONNECTION: 'test' } });
  app.send('go');
  await app.sees('Line 59 of');
  await app.sees(/─│\n +│\n─/);

  const from = app.find('Line 47 of');
  app.mouse(0, from);
  app.mouse(32, { x: 135, y: from.y + 2 });
  app.mouse(0, { x: 135, y: from.y + 2 }, 'm');
  const [, copied] = await app.until(() => app.output.match(/\x1b\]52;c;([^\x07]*)/));
  assert.equal(atob(copied), 'Line 47 of the reply\n\n Line 48 of the reply');
  assert.equal(focusOf(app), 'Pi');

  for (let turn = 0; turn < 12; turn++) app.mouse(64, { x: 5, y: 5 });
  await app.loses('Line 59 of');
  app.click(app.find('No pipelines'));
  await focuses(app, 'Pipeline');
  app.click({ x: 5, y: 5 });
  await focuses(app, 'Pi');

  app.press(KEY.f2);
  await app.sees(PALETTE);
  app.press('help');
  await app.sees(/› help[\s\S]*\/help/);
  app.click(app.find('/help'));
  await app.sees('In a focused pane');
  app.click({ x: 0, y: 38 });
  await focuses(app, 'Pi');
});

const backgrounds = (app) => [
  app.cell(3, 20).getBgColor(),
  app.cell(138, 36).getBgColor(),
  app.cell(30, 39).getBgColor(),
];

test("a theme colours Pi and the panes together, and is saved outside Pi's files", async (t) => {
  const app = await launch(t);
  app.send('/theme');
  await app.sees('─ Theme');
  app.press('pape');
  await app.until(() => backgrounds(app).every((colour) => colour === 0xfaf7f0));
  app.press(KEY.esc);
  await app.until(() => backgrounds(app).every((colour) => colour === -1));

  app.send('/theme paper');
  await app.until(() => backgrounds(app).every((colour) => colour === 0xfaf7f0));
  const { x, y } = app.find('CPU');
  await app.until(() => app.cell(x, y).getFgColor() === 0x0b6e75);
  await app.quit();
  assert.equal(readFileSync(join(app.agentDir, 'custom-pi.yaml'), 'utf8'), 'theme: paper\n');
  assert.doesNotMatch(readFileSync(join(app.agentDir, 'settings.json'), 'utf8'), /paper/);

  const again = await launch(t, { home: app });
  assert.deepEqual(backgrounds(again), [0xfaf7f0, 0xfaf7f0, 0xfaf7f0]);
  again.send('/theme dark');
  await again.until(() => readFileSync(join(app.agentDir, 'custom-pi.yaml'), 'utf8') === 'theme: ""\n');
  await again.until(() => readFileSync(join(app.agentDir, 'settings.json'), 'utf8').includes('"dark"'));
});

const COLOURFUL = "/bg printf '\\033[38;2;250;10;10mred text\\033[0m\\n'; sleep 60";

test('a 256-colour terminal gets no 24-bit colour, from a theme or from a process', async (t) => {
  const app = await launch(t, { env: { COLORTERM: '' }, agent: { 'custom-pi.yaml': 'Theme: Harbor' } });
  app.send(COLOURFUL);
  await app.sees('1 background process');
  app.send('/ps bt-1');
  await app.sees('│ red text');
  const { x, y } = app.find('│ red text');
  assert.deepEqual([app.cell(x + 2, y).getFgColor(), app.cell(x + 2, y).getBgColor()], [196, 233]);
  app.press(KEY.esc, KEY.esc);
  await app.quit();
  assert.doesNotMatch(app.output, /\x1b\[[\d;]*[34]8;2;/);
});

test('NO_COLOR leaves no colour anywhere, and the selection still shows', async (t) => {
  const app = await launch(t, {
    env: { NO_COLOR: '1' },
    agent: { 'custom-pi.yaml': 'theme: ember' },
    model: [says('# Title\n`code`')],
  });
  app.send('hello');
  await app.sees('Title');
  app.press(KEY.f2);
  await app.sees(PALETTE);
  const { x, y } = app.find('/bg  ');
  assert.deepEqual([app.cell(x, y).isInverse(), app.cell(x, y + 1).isInverse()].map(Boolean), [true, false]);
  await app.quit();
  assert.doesNotMatch(app.output, /\x1b\[(?:[\d;]*;)?(?:[349][0-8]|10[0-7])(?:;[\d;]*)?m/);
});
