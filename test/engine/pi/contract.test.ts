import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { test } from 'node:test';
import { applySeam } from '../../../scripts/build/pi-seams.ts';
import { SEAMS } from '../../../src/engine/pi/seams.ts';
import { assertTerminalRestored, KEY, launch, openTerminal } from '../../support/app.ts';
import { filesUnder, makeHome, PLAIN_PI, ROOT, writeFiles } from '../../support/home.ts';
import { calls, says, streams } from '../../support/model.ts';
import { isRunning } from '../../support/processes.ts';

const TRUST_QUESTION = 'Trust project folder?';
const PIXEL = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==',
  'base64',
);

test('every seam names a test, and fails the build if Pi has changed', () => {
  const tests = filesUnder(join(ROOT, 'test'))
    .map((file) => readFileSync(file, 'utf8'))
    .join();
  for (const seam of SEAMS) {
    assert.ok(tests.includes(`'${seam.test}'`) || tests.includes(`"${seam.test}"`), `no test is titled: ${seam.test}`);
    assert.throws(() => applySeam('// rewritten', seam), /Pi has changed/);
  }
});

test('Pi runs in a pane, with its commands', async (t) => {
  const app = await launch(t, { model: [says('First answer.')] });
  app.send('hello');
  await app.sees('First answer.');
  app.send('!echo from-$((20+22))');
  await app.sees('from-42');
  app.send('/export out.html');
  await app.until(() => app.read('out.html').includes('</html>'));
  app.send('/new');
  await app.loses('First answer.');
  app.send('/resume');
  await app.sees(/Resume Session[\s\S]*hello/);
  app.press(KEY.enter);
  await app.sees('First answer.');
  app.send('/settings');
  await app.sees('Auto-compact');
  assert.match(app.text, /─ Swarm/);
});

test('/login stores a key, and every provider and login flow is in the build', async (t) => {
  const app = await launch(t, { model: null });
  app.send('/login groq');
  await app.sees(/Enter .*key/i);
  app.press('dummy-key\r');
  await app.until(() => readFileSync(join(app.agentDir, 'auth.json'), 'utf8').includes('dummy-key'));

  // Each API's client is a chunk of its own. The scripted model speaks one API, so it is enough that each asks.
  const asked = [];
  const server = createServer((request, response) =>
    response.writeHead(400).end(String(asked.push(request.url))),
  ).listen(0, '127.0.0.1');
  t.after(() => server.close().closeAllConnections());
  await app.until(() => server.listening);
  const apis = [
    'anthropic-messages',
    'openai-responses',
    'google-generative-ai',
    'mistral-conversations',
    'bedrock-converse-stream',
  ];
  const provider = (api) => ({
    api,
    baseUrl: `http://127.0.0.1:${server.address().port}/${api}`,
    apiKey: 'dummy',
    models: [{ id: 'm' }],
  });
  const aws = {
    AWS_BEDROCK_SKIP_AUTH: '1',
    AWS_BEDROCK_FORCE_HTTP1: '1',
    AWS_REGION: 'us-east-1',
    AWS_EC2_METADATA_DISABLED: 'true',
  };
  const models = { providers: Object.fromEntries(apis.map((api) => [`own-${api}`, provider(api)])) };
  const home = await makeHome(t, {
    model: null,
    agent: { 'models.json': models },
    pi: { retry: { enabled: false } },
    env: aws,
  });
  for (const api of apis) {
    const { stderr } = await home.run(['-p', '--model', `own-${api}/m`, 'hi']);
    assert.ok(
      asked.some((url) => url.startsWith(`/${api}`)),
      `${api}: ${stderr}`,
    );
  }
});

test('a TypeScript extension keeps its dialogs, overlays, widgets and shortcuts', async (t) => {
  const extension = `
    import type { ExtensionAPI } from '@earendil-works/pi-coding-agent';
    import { Text } from '@earendil-works/pi-tui';
    export default function (pi: ExtensionAPI) {
      pi.registerShortcut('alt+k', { handler: async ({ ui }) => {
        const fruit: string | undefined = await ui.select('Which fruit?', ['apple', 'pear']);
        ui.setWidget('fruit', ['Chose ' + fruit]);
        await ui.custom((_tui, _theme, _keys, done) => Object.assign(new Text('Own overlay'), { handleInput: done }), { overlay: true });
      } });
    }`;
  const app = await launch(t, { agent: { 'extensions/fruit.ts': extension } });
  app.press(KEY.alt('k'));
  await app.sees('Which fruit?');
  app.press(KEY.down, KEY.enter);
  await app.sees(/Own overlay[\s\S]*Chose pear/);
  app.press('q');
  await app.loses('Own overlay');
});

test('with pi-subagents installed it opens, and a subagent runs', async (t) => {
  const model = [
    calls('subagent', { agent: 'delegate', task: 'Say the word', async: false }),
    says('The word is plum.'),
    says('Delegated.'),
  ];
  const app = await launch(t, { pi: { packages: [join(ROOT, 'node_modules', 'pi-subagents')] }, model });
  app.send('delegate');
  await app.sees('Delegated.');
  assert.match(app.model.requests[2].results[0], /The word is plum/);
});

test("code mode and image resizing find Pi's workers", async (t) => {
  const code = 'const { output } = await tools.bash({ command: "echo inner" }); return output.toUpperCase();';
  const model = [calls('codemode', { code }), calls('read', { path: 'dot.png' }), says('Done.')];
  const home = await makeHome(t, { files: { 'dot.png': PIXEL }, model });
  assert.equal((await home.run(['-p', '--tools', 'codemode,bash,read', 'go'])).stdout, 'Done.\n');
  assert.match(home.model.requests[1].results[0], /INNER/);
  assert.match(JSON.stringify(home.model.requests[2].body), /data:image\/png;base64/);
});

test('an image is placed in a Kitty terminal, and taken away under an overlay', async (t) => {
  const model = [calls('read', { path: 'dot.png' }), says('A dot.')];
  const app = await launch(t, { files: { 'dot.png': PIXEL }, model, env: { PI_IMAGE_PROTOCOL: 'kitty' } });
  const commands = () => Array.from(app.output.matchAll(/\x1b_Ga=([Tpd])/g), ([, action]) => action).join('');
  app.send('look');
  await app.sees('A dot.');
  await app.until(() => /^d*T[dp]*$/.test(commands()) && !commands().endsWith('d'));
  app.press(KEY.f2);
  await app.until(() => commands().endsWith('d'));
  app.press(KEY.esc);
  await app.until(() => commands().endsWith('T'));
});

test('the resume hint reopens the session in the cockpit', async (t) => {
  const app = await launch(t, { model: [says('Remember me.')] });
  app.send('hello');
  await app.sees('Remember me.');
  await app.quit();
  const [, id] = app.text.match(/^custom-pi --session (\S+)/m);
  await (await launch(t, { home: app, args: ['--session', id] })).sees('Remember me.');
  await openTerminal(t, app, [...PLAIN_PI, '--continue']).sees('Remember me.');
});

test('the terminal cursor follows the caret', async (t) => {
  const app = await launch(t, { pi: { showHardwareCursor: true } });
  app.press('漢字 ab');
  await app.sees('漢字 ab');
  const { cursorX, cursorY } = app.screen.buffer.active;
  assert.deepEqual([cursorX, cursorY], [7, app.find('漢字 ab').y]);
  assert.ok(app.output.lastIndexOf('\x1b[?25h') > app.output.lastIndexOf('\x1b[?25l'));
});

test('escape sequences in a reply or a tool call never reach the terminal', async (t) => {
  const hostile = 'A\x1b]52;c;cHduZWQ=\x07B\x1b[9;9HC\x1b]0;pwned\x07D\x1b_Ga=T,i=1;cHduZWQ=\x1b\\E\x1b[6nF\x9b6nG';
  for (const args of [[], ['--tui-mode', 'regular']]) {
    const model = [
      calls('bash', { command: `echo '${hostile}'` }),
      calls('write', { path: 'x', content: hostile }),
      says(`${hostile} \x1b[8mshown`),
    ];
    const app = await launch(t, { args, model, wait: false, env: { PI_IMAGE_PROTOCOL: 'kitty' } });
    await app.sees('scripted');
    app.send('go');
    await app.sees('ABCDEF6nG shown');
    await app.quit();
    assert.doesNotMatch(app.output, /\x1b\]52|\x1b\[9;9HC|\x1b\]0;pwned|\x1b_Ga=T|\x1b\[6n|\x9b|\x1b\[8m/);
    assertTerminalRestored(app);
  }
});

/** An extension that holds Pi's start up until a file named `go` appears. */
const slowStart = (event) => {
  const wait = `async () => { while (!existsSync('go')) await new Promise((done) => setTimeout(done, 10)); }`;
  const factory = event ? `(pi) => pi.on('${event}', ${wait})` : wait;
  return { 'extensions/slow.js': `import { existsSync } from 'node:fs'; export default ${factory};` };
};

test('keys and Enter typed during start-up are honoured', async (t) => {
  for (const event of [undefined, 'session_start']) {
    const app = await launch(t, { agent: slowStart(event), model: [says('Early answer.')], wait: false });
    await app.until(() => app.output);
    app.press('firsd\x7ft 漢');
    await app.sees('first 漢');
    app.paste(' and\rmore');
    app.press(KEY.enter, 'next draft');
    await app.sees('next draft');
    writeFiles(app.project, { go: '' });
    await app.sees('Early answer.');
    assert.deepEqual(
      app.model.requests.map(({ prompts }) => prompts),
      [['first 漢 and\nmore']],
    );
    assert.match(app.text, /next draft/);
    await app.quit();
    assertTerminalRestored(app);
  }
});

test('a line typed ahead, before the program has even started, is sent', async (t) => {
  const app = await launch(t, { model: [says('Ahead.')], wait: false });
  app.press('typed ahead\r');
  assert.deepEqual((await app.request(1)).prompts, ['typed ahead']);
});

test('an Enter is honoured after an extension has printed during start-up', async (t) => {
  const agent = { ...slowStart(), 'extensions/a.js': "export default () => console.error('loaded a');" };
  const app = await launch(t, { agent, model: [says('Yes.')], wait: false });
  await app.sees('loaded a');
  app.press('fix it\r');
  await app.sees('fix it');
  writeFiles(app.project, { go: '' });
  assert.deepEqual((await app.request(1)).prompts, ['fix it']);
});

test('a command from the palette leaves the draft, its caret and its pastes', async (t) => {
  const app = await launch(t, { model: [says('One.'), says('Two.'), says('Three.')] });
  for (const reply of ['One.', 'Two.']) {
    app.send(`say ${reply.toLowerCase()}`);
    await app.sees(reply);
  }
  const pasted = Array.from({ length: 30 }, (_, index) => `line ${index}`).join('\n');
  app.paste(pasted);
  app.press(' ac\x1b[D', KEY.f2, 'session\r');
  await app.sees('Session Info');
  app.press(KEY.f2, 'clone\r');
  await app.sees('Cloned to new session');
  app.press('b');
  await app.sees('[paste #1 +30 lines] abc');
  app.press(KEY.f2, 'fork\r', KEY.enter);
  await app.sees('Forked to new session');
  app.press(KEY.enter);
  assert.deepEqual((await app.request(3)).prompts, ['say one.', `say two.\n${pasted} abc`]);
});

test("the mode chosen in /settings is the cockpit's, and holds at the next start", async (t) => {
  const app = await launch(t);
  app.send('/settings');
  await app.sees('Auto-compact');
  app.press('TUI mode', KEY.enter);
  const saved = (name) => readFileSync(join(app.agentDir, name), { encoding: 'utf8', flag: 'a+' });
  await app.until(() => saved('custom-pi.yaml').includes('tui_mode: regular'));
  assert.doesNotMatch(saved('settings.json'), /tuiMode/);
  const next = await launch(t, {
    agent: { 'custom-pi.yaml': saved('custom-pi.yaml') },
    model: [says('Plain.')],
    wait: false,
  });
  next.send('hello');
  await next.sees('Plain.');
  assert.equal(next.screen.buffer.active.type, 'normal');
});

test('Ctrl+C during start-up clears the draft, and then leaves at once', async (t) => {
  const app = await launch(t, { agent: slowStart(), wait: false });
  await app.sees('Starting');
  app.press('oops');
  await app.sees('oops');
  app.press(KEY.ctrl('c'));
  await app.loses('oops');
  assert.match(app.text, /Starting/);
  app.press(KEY.ctrl('c'));
  await app.exited;
  assertTerminalRestored(app);
});

const ONLY_HOST = { '.pi/custom-pi.yaml': 'panes:\n  show: [host]\n' };

test('the trust prompt gets the screen, and not the keys typed before it', async (t) => {
  const app = await launch(t, { agent: slowStart(), files: ONLY_HOST, model: [says('Answered.')], wait: false });
  await app.sees('Starting');
  app.press('early\rdraft');
  await app.sees('draft');
  writeFiles(app.project, { go: '' });
  await app.sees(TRUST_QUESTION);
  app.press(KEY.esc);
  await app.sees('Answered.');
  await app.sees('─ Swarm');
  await app.quit();
  assertTerminalRestored(app);
});

test("a project's settings do nothing until it is trusted", async (t) => {
  const home = await makeHome(t, { files: ONLY_HOST });
  for (const args of ['init -q', 'add .', 'commit -qm start', 'worktree add -q ../worktree'])
    home.git(...args.split(' '));
  const app = await launch(t, { home, wait: false });
  await app.sees(TRUST_QUESTION);
  app.press(KEY.enter);
  await app.until(() => app.rows[0].includes('─ Host'));
  await app.quit();

  const inWorktree = await launch(t, { home, cwd: join(home.root, 'worktree') });
  assert.match(inWorktree.rows[0], /─ Host/);

  writeFiles(home.agentDir, { 'trust.json': { [home.root]: true, [home.project]: false } });
  assert.match((await home.run(['doctor'], { cwd: join(home.root, 'worktree') })).stdout, /not trusted/);

  writeFiles(home.agentDir, { 'trust.json': { [home.project]: true } });
  const impostor = join(home.root, 'impostor');
  writeFiles(impostor, { ...ONLY_HOST, '.git': readFileSync(join(home.root, 'worktree', '.git')) });
  await (await launch(t, { home, cwd: impostor, wait: false })).sees(TRUST_QUESTION);
});

test("the user's own tools, commands, templates and skills take the product's names", async (t) => {
  const agent = {
    'extensions/mine.js': `export default (pi) => {
      pi.registerTool({ name: 'bg_start', label: 'Mine', description: 'My own starter', parameters: { type: 'object', properties: {} },
        execute: async () => ({ content: [{ type: 'text', text: 'my tool ran' }] }) });
      pi.registerCommand('ps', { handler: (_, { ui }) => ui.notify('my ps ran') });
      pi.on('session_start', () => pi.registerCommand('doctor', { handler: (_, { ui }) => ui.notify('my late doctor ran') }));
    }`,
    'prompts/help.md': 'My help template',
    'skills/theme/SKILL.md': '---\nname: theme\ndescription: Mine\n---\nMy theme skill',
  };
  const app = await launch(t, { agent, model: [calls('bg_start', {}), says('Template done.'), says('Skill done.')] });
  for (const [command, answer] of [
    ['/ps', 'my ps ran'],
    ['/doctor', 'my late doctor ran'],
    ['/help', 'Template done.'],
    ['/theme', 'Skill done.'],
  ]) {
    app.send(command);
    await app.sees(answer);
  }
  const { prompts, results } = app.model.requests[2];
  assert.deepEqual([prompts[0], results], ['My help template', ['my tool ran']]);
  assert.match(prompts[1], /My theme skill/);
  assert.doesNotMatch(app.output, /conflict/i);
  app.press(KEY.f2, 'bg_list\r');
  await app.until(() => app.rows[0].startsWith('╭─ Processes'));
});

test('`update` leaves the pinned Pi alone', async (t) => {
  const home = await makeHome(t, { pi: { selfUpdateCommand: ['touch', 'updated'] } });
  for (const args of [[], ['--all'], ['pi', '--force']]) {
    const { stdout, code } = await home.run(['update', ...args]);
    assert.match(stdout, /is built into custom-pi and was left as it is/);
    assert.equal(code, 0);
  }
});

test("the bash tool's results are the same as Pi's", async (t) => {
  const inputs = [
    { command: 'true' },
    { command: 'echo out; echo "€ err"; exit 3' },
    { command: 'seq 3000' },
    { command: 'seq -f "%0200.0f" 30000' },
    { command: 'head -c 300000 /dev/zero | tr "\\0" x' },
    { command: 'yes 漢字 | head -n 900000 | tr -d "\\n"; echo' },
    { command: 'echo before; sleep 30', timeout: 1 },
    { command: 'kill -9 $$' },
    { command: 'exec > >(sleep 0.02; cat); echo through' },
  ];
  const script = [...inputs.map((input) => calls('bash', input)), says('Done.')];
  const results = [];
  for (const program of [PLAIN_PI, undefined]) {
    const home = await makeHome(t, { model: script });
    await home.run(['-p', 'go'], { program });
    const withLogs = (result) => result.replace(/\/\S+\.log/, (path) => `a log of ${readFileSync(path).length} bytes`);
    results.push(home.model.requests.at(-1).results.map(withLogs));
  }
  assert.equal(results[0].length, inputs.length);
  for (const [index, input] of inputs.entries()) assert.equal(results[1][index], results[0][index], input.command);
});

test('Esc ends a running bash command with all that it started', async (t) => {
  const app = await launch(t, { model: [calls('bash', { command: 'trap "" TERM; sleep 300 & echo $! > pid; wait' })] });
  app.send('go');
  const pid = Number(await app.until(() => app.read('pid')));
  app.press(KEY.esc);
  await app.sees('Command aborted');
  assert.equal(isRunning(pid), false);
});

test('extensions get every token, in order', async (t) => {
  const listener = `import { writeFileSync } from 'node:fs'; export default (pi) => {
    let heard = '';
    pi.on('message_update', ({ assistantMessageEvent: { delta = '' } }) => { heard += delta; });
    pi.on('agent_end', () => writeFileSync('heard', heard));
  }`;
  const tokens = Array.from({ length: 300 }, (_, index) => `t${index} `);
  const app = await launch(t, { agent: { 'extensions/listener.js': listener }, model: [streams(tokens, 1)] });
  app.send('go');
  assert.equal(await app.until(() => app.read('heard')), tokens.join(''));
});

test("mistakes in Pi's own files are reported as Pi reports them", async (t) => {
  const broken = { 'models.json': { providers: { bad: { baseUrl: 7, models: [{ name: 'no id' }] } } } };
  const home = await makeHome(t, { model: null, agent: broken });
  const theirs = await home.run(['--list-models'], { program: PLAIN_PI });
  assert.match(theirs.stderr, /baseUrl/);
  assert.equal((await home.run(['--list-models'])).stderr, theirs.stderr);

  const app = await launch(t, { rows: 70, agent: { 'themes/half.json': { name: 'half', colors: {} } } });
  await app.sees('Missing required color tokens');
});

test('fd and rg are found on the path', async (t) => {
  const home = await makeHome(t, { files: { 'bin/fd': '#!/bin/sh\n' } });
  home.env.PATH = join(home.project, 'bin');
  const app = await launch(t, { home });
  await app.sees('ripgrep not found');
  assert.doesNotMatch(app.text, /fd not found/);
});

test('code is coloured in common and in rare languages', async (t) => {
  const model = [says('```python\nimport os\n```'), says('```haskell\nmodule Main where\n```')];
  const app = await launch(t, { agent: { 'custom-pi.yaml': 'theme: harbor' }, model });
  for (const keyword of ['import', 'module']) {
    app.send('go');
    await app.sees(keyword);
    await app.until(() => app.cell(app.find(keyword).x, app.find(keyword).y).getFgColor() === 0xc3a6ff);
  }
});

test("an extension's own session leaves the engine in the project", async (t) => {
  const elsewhere = `import { createAgentSessionServices } from '@earendil-works/pi-coding-agent';
    export default (pi) => pi.on('agent_start', async () => {
      await createAgentSessionServices({ cwd: process.env.TMPDIR, resourceLoaderOptions: { noExtensions: true } });
    });`;
  const model = [
    calls('bg_start', { command: 'touch here' }),
    calls('bash', { command: 'until [ -e here -o -e $TMPDIR/here ]; do sleep 0.02; done; ls' }),
  ];
  const home = await makeHome(t, { agent: { 'extensions/elsewhere.ts': elsewhere }, model });
  await home.run(['-p', 'go']);
  assert.equal(home.model.requests[2].results[1], 'here\n');
});
