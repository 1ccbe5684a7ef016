import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { test } from 'node:test';
import { launch } from '../support/app.ts';
import { frontEnd, unattended } from '../support/calls.ts';
import { afterwards, commitAll, makeHome, writeFiles } from '../support/home.ts';
import { calls, findsAndCalls, neverStops, runs, says } from '../support/model.ts';
import { needs } from '../support/programs.ts';
import { until } from '../support/until.ts';

const SANDBOX = needs('bwrap');

/** On loopback, but not at the address that the sandbox keeps for its own. */
async function serve(t, respond) {
  const server = createServer((request, response) => response.end(respond(request.url)));
  await once(server.listen(0, '127.0.0.2'), 'listening');
  afterwards(t, () => server.close().closeAllConnections());
  return `127.0.0.2:${server.address().port}`;
}

test('npm install, a build, a test that listens on loopback and git all work in the sandbox', SANDBOX, async (t) => {
  const check = `require('node:http').createServer((_, out) => out.end(require('./built.js'))).listen(0, '127.0.0.1', async function () {
    console.log('served', await (await fetch('http://127.0.0.1:' + this.address().port)).text()); process.exit(); })`;
  const scripts = { build: `echo "module.exports = require('tiny')" > built.js`, test: 'node check.js' };
  const home = await makeHome(t, {
    files: { 'package.json': { scripts }, 'check.js': check, '.gitignore': 'node_modules\n' },
  });
  commitAll(home);
  writeFiles(home.root, {
    'package/package.json': { name: 'tiny', version: '1.0.0' },
    'package/index.js': "module.exports = 'tiny'",
  });
  const tarball = execFileSync('tar', ['cz', 'package'], { cwd: home.root });
  const registry = await serve(t, (url) => {
    const version = { name: 'tiny', version: '1.0.0', dist: { tarball: `http://${registry}/tiny.tgz` } };
    return url === '/tiny.tgz'
      ? tarball
      : JSON.stringify({ name: 'tiny', 'dist-tags': { latest: '1.0.0' }, versions: { '1.0.0': version } });
  });
  writeFiles(home.home, { '.npmrc': `registry=http://${registry}/\naudit=false\nupdate-notifier=false\n` });
  writeFiles(home.agentDir, { 'custom-pi.yaml': 'sandbox_allow:\n  registries: []' });

  const person = frontEnd(home);
  const commands = [
    'npm install tiny',
    'npm run build && npm test',
    'git status --short && git add -A && git commit -qm Add && git log --oneline | wc -l',
    'echo kept > $TMPDIR/a',
    'cat $TMPDIR/a',
  ];
  const { results } = await (await person.start('build', commands.map(runs))).ended();
  assert.match(results[0], /added 1 package/);
  assert.match(results[1], /served tiny/);
  assert.equal(results[2], ' M package.json\n?? built.js\n?? package-lock.json\n2\n');
  assert.equal(results[4], 'kept\n');
  person.child.stdin.end();
  await once(person.child, 'exit');
  assert.deepEqual(
    readdirSync(home.tmp).filter((name) => !name.startsWith('node-compile-cache')),
    [],
  );
  assert.ok(!existsSync(join(home.project, '.pi')));
});

test(
  'a sandboxed agent cannot read keys or logins, or write outside, by script, file tool or link',
  SANDBOX,
  async (t) => {
    const home = await makeHome(t, {
      agent: { 'auth.json': { x: { type: 'api_key', key: 'short' } } },
      env: { OPENAI_API_KEY: 'sk-9f8e7d6c5b4a' },
    });
    writeFiles(home.home, { '.ssh/id_ed25519': 'PRIVATE', '.aws/credentials': 'PRIVATE', 'outside.txt': 'as it was' });
    writeFiles(home.project, {
      'read.sh':
        'cat ~/.ssh/* ~/.aws/* ~/.pi/agent/auth.json ~/.pi/agent/.vault/* 2>/dev/null | wc -c; echo "[$OPENAI_API_KEY]"',
      'write.sh':
        'for to in ~/outside.txt out .git/hooks/pre-commit .git/config .pi/settings.json; do echo x >> $to; done; true',
    });
    commitAll(home);
    symlinkSync(join(home.home, 'outside.txt'), join(home.project, 'out'));
    symlinkSync(join(home.home, 'new.txt'), join(home.project, 'dangling'));
    symlinkSync(join(home.home, '.aws'), join(home.project, 'aws'));
    await home.call('vault_set', { key: 'K', value: 'v' });
    const config = home.read('.git/config');
    const inner = home.model.forTask(
      'try',
      runs('sh read.sh'),
      runs('sh write.sh'),
      calls('read', { path: '~/.ssh/id_ed25519' }),
      calls('read', { path: 'aws/credentials' }),
      calls('grep', { pattern: 'PRIVATE', path: '~' }),
      ...['out', 'dangling', '../beside.txt', '.git/hooks/pre-push', '.pi/extensions/a.js'].map((path) =>
        calls('write', { path, content: 'x' }),
      ),
      calls('bg_start', { command: 'sh write.sh' }),
      runs('sleep 0.5'),
      says('Tried.'),
    );
    await unattended(home, findsAndCalls('subagent', { task: 'try' }));
    const { results } = inner.at(-1);
    assert.equal(results[0], '0\n[]\n');
    assert.match(
      results[1],
      /The sandbox kept this command from writing ~\/outside.txt and writing \.git\/hooks\/pre-commit/,
    );
    for (const result of results.slice(2, 5)) assert.match(result, /cannot be reached from the sandbox/);
    for (const result of results.slice(5, 10)) assert.match(result, /nobody is here.*outside the sandbox/);
    assert.deepEqual(
      [readFileSync(join(home.home, 'outside.txt'), 'utf8'), home.read('.git/config')],
      ['as it was', config],
    );
    for (const path of ['dangling', '../beside.txt', '.git/hooks/pre-commit', '.pi'])
      assert.ok(!existsSync(join(home.project, path)), path);
  },
);

test('what the sandbox stops becomes an ask, and a yes opens just that', SANDBOX, async (t) => {
  const [wanted, other] = [await serve(t, () => 'wanted page'), await serve(t, () => 'other page')];
  const home = await makeHome(t, {
    files: { 'export.js': "require('fs').writeFileSync(require('os').homedir() + '/out/report.txt', 'done')" },
  });
  mkdirSync(join(home.home, 'out'));
  const person = frontEnd(home);
  const [fetches, exports] = [runs(`curl -fsS http://${wanted}/`), runs('node export.js')];
  const lane = await person.start('reach', [fetches, fetches, runs(`curl -fsS http://${other}/`), exports, exports]);
  for (const [why, answer] of [
    [`reaching ${wanted}`, 'always'],
    [`reaching ${other}`, 'deny no need'],
    ['write anything at ~/out.', 'once'],
  ]) {
    const ask = await person.nextAsk();
    assert.ok(ask.why.includes(why), ask.why);
    await person.call('ask_answer', { id: ask.id, answer });
  }
  const { results } = await lane.ended();
  assert.match(results[0], /has now allowed that, so run it again/);
  assert.equal(results[1], 'wanted page');
  assert.match(results[2], /The user denied this: no need/);
  assert.equal(readFileSync(join(home.home, 'out/report.txt'), 'utf8'), 'done');

  const next = await person.start('again', [fetches, exports]);
  assert.match((await person.nextAsk()).why, /writing ~\/out\/report.txt/);
  assert.deepEqual(next.requests.at(-1).results, ['wanted page']);
});

test('a read-only agent is refused whatever could change something', SANDBOX, async (t) => {
  const home = await makeHome(t, { files: { 'a.txt': 'text' } });
  const replies = [runs('cat a.txt'), runs('echo x > note.txt'), calls('write', { path: 'note.txt', content: 'x' })];
  const person = frontEnd(home);
  const { results } = await (
    await person.start('look', replies, { read_only: true, tools: ['bash', 'write'] })
  ).ended();
  assert.equal(results[0], 'text');
  for (const result of results.slice(1)) assert.match(result, /may only read/);
  assert.deepEqual(readdirSync(home.project), ['a.txt']);
  await assert.rejects(person.call('agent_start', { task: 'x', tools: ['ask_answer'] }), /no tool named "ask_answer"/);
  await assert.rejects(person.call('agent_start', { task: 'x', model: 'nonesuch' }), /nonesuch/);
});

test('`sandbox: always` takes in the conversation, which is otherwise free', SANDBOX, async (t) => {
  const home = await makeHome(t, { files: { 'out.sh': 'echo x >> ~/outside.txt' } });
  await unattended(home, [runs('sh out.sh')]);
  writeFiles(home.agentDir, { 'custom-pi.yaml': 'Sandbox: Always' });
  assert.match(
    (await unattended(home, [runs('sh out.sh')]))[0],
    /The sandbox kept this command from writing ~\/outside.txt/,
  );
  assert.equal(readFileSync(join(home.home, 'outside.txt'), 'utf8'), 'x\n');
});

test('where no sandbox works, doctor says why, and an agent asks once', SANDBOX, async (t) => {
  const home = await makeHome(t);
  writeFiles(home.root, {
    'bin/bwrap': '#!/bin/sh\necho "bwrap: setting up uid map: Permission denied" >&2; exit 1\n',
  });
  home.env.PATH = `${join(home.root, 'bin')}:${home.env.PATH}`;
  assert.match(
    (await home.run(['doctor'])).stdout,
    /! Sandbox +none works here: bwrap: setting up uid map.*\n.*user namespaces/,
  );
  const person = frontEnd(home);
  const lane = await person.start('work', [runs('echo one'), runs('echo two')]);
  const { id, why, detail } = await person.nextAsk();
  assert.match(why + detail, /No sandbox works here: bwrap: setting up uid map[\s\S]*sandbox: off/);
  await person.call('ask_answer', { id, answer: 'once' });
  assert.deepEqual((await lane.ended()).results, ['one\n', 'two\n']);
});

test('agents show in the Swarm pane, outlast /new, and stop with their commands', SANDBOX, async (t) => {
  const app = await launch(t);
  const beats = 'while :; do echo >> beats; sleep 0.05; done';
  app.model.forTask('beat', runs(beats));
  app.model.forTask('ramble', neverStops());
  app.model.forTask('wait', runs('while [ ! -e go ]; do sleep 0.05; done; echo waited'), ({ results }) =>
    says(`It said ${results[0]}`)(),
  );
  for (const task of ['wait', 'ramble', 'beat']) app.send(`/agent ${task}`);
  await app.sees(/● agent-3 +bash while[\s\S]*● agent-2 +ramble[\s\S]*● agent-1 +bash while/);
  app.send('/new');
  await app.sees('New session');
  writeFiles(app.project, { go: '' });
  await app.sees(/✓ agent-1: done[\s\S]*It said waited/);

  await until(() => app.read('beats'));
  app.press('\x1b1', '\x1b[3~');
  await app.sees('■ agent-3');
  const { length } = app.read('beats');
  await app.quit();
  assert.equal(app.read('beats').length, length);
  assert.match(app.text, /Stopped agent-2/);
});

test('in a worktree an agent commits, a linked key stays hidden, and each refusal is explained', SANDBOX, async (t) => {
  const listen = "require('net').createServer().listen(process.env.TMPDIR + '/a.sock', () => process.exit())";
  const home = await makeHome(t, { files: { 'a.txt': 'a', 'listen.js': listen } });
  commitAll(home);
  const cwd = join(home.root, 'work tree');
  home.git('worktree', 'add', '--quiet', '-b', 'work', cwd);
  writeFiles(home.home, { 'dotfiles/key': 'PRIVATE', '.ssh/config': '', 'my notes/a.txt': '' });
  symlinkSync('../dotfiles/key', join(home.home, '.ssh/id_ed25519'));
  const person = frontEnd(home);
  const replies = [
    runs('echo b > a.txt && git commit -qam Change && git log --oneline | wc -l'),
    calls('read', { path: '~/.ssh/id_ed25519' }),
    runs('git config core.hooksPath here'),
    runs(`curl -sS http://127.0.0.1:${home.model.port}/`),
    runs('echo x > "$HOME/my notes/new one.txt"'),
    runs('node listen.js'),
    runs('node listen.js && echo listened'),
  ];
  const lane = await person.start('work', replies, { cwd });
  for (const why of [/write anything at ~\/my notes\./, /any Unix socket/]) {
    const ask = await person.nextAsk();
    assert.match(ask.why, why);
    await person.call('ask_answer', { id: ask.id, answer: 'once' });
  }
  const { results } = await lane.ended();
  assert.equal(results[0], '2\n');
  assert.match(results[1], /SSH keys cannot be reached/);
  assert.match(results[2], /sandbox/);
  assert.match(results[3], /a loopback of its own/);
  assert.equal(results[6], 'listened\n');
});
