import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import Database from 'better-sqlite3';
import { MIGRATIONS } from '../../src/engine/store/migrations.ts';
import { afterwards, makeHome, PLAIN_PI, writeFiles } from '../support/home.ts';
import { calls, says } from '../support/model.ts';
import { isRunning, STUBBORN_SERVER, stubbornServer } from '../support/processes.ts';
import { needs } from '../support/programs.ts';
import { until } from '../support/until.ts';

const jsonLines = (text) =>
  text
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));

/** A running `custom-pi call -`. */
function session(home) {
  const child = home.start(['call', '-']);
  const replies = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  async function call(action, input) {
    child.stdin.write(`${JSON.stringify({ action, input })}\n`);
    const { ok, result, error } = JSON.parse((await replies.next()).value);
    return ok ? result : Promise.reject(new Error(error));
  }
  const status = (id, wanted) => until(async () => [await call('bg_status', { id })].find(wanted));
  const finish = async (command) =>
    status((await call('bg_start', { command })).id, ({ state }) => state !== 'running');
  return { child, call, status, finish };
}

test('call --list gives every action with its schema and risk', async (t) => {
  const { stdout, code } = await (await makeHome(t)).run(['call', '--list']);
  const actions = JSON.parse(stdout);
  assert.equal(code, 0);
  const risks = Object.fromEntries(actions.map(({ name, risk }) => [name, risk]));
  assert.deepEqual(
    [risks.bg_start, risks.bg_list, risks.undo, risks.vault_delete],
    ['execute', 'read', 'write', 'irreversible'],
  );
  assert.deepEqual(Object.keys(actions[0]), ['name', 'description', 'input', 'risk']);
  assert.deepEqual(actions[0].input.required, ['command']);
});

test('call prints a result, or exits 1 with the cause', async (t) => {
  const home = await makeHome(t);
  assert.deepEqual(await home.run(['call', 'bg_list']), { stdout: '{"items":[]}\n', stderr: '', code: 0 });
  const mistakes = [
    [['nope'], /No action is named "nope"/],
    [['bg_status', '{id: 1}'], /not valid JSON/],
    [['bg_status', '{"id": 1}'], /id must be text/],
    [['bg_status', '[]'], /the input must be an object/],
    [
      ['bg_start', '{"command": "ls", "workingDir": "."}'],
      /workingDir is not known \(known: command, title, working_dir\)/,
    ],
    [['bg_kill', '{}'], /ids is required/],
    [[], /needs an action's name/],
  ];
  for (const [args, cause] of mistakes) {
    const { stdout, stderr, code } = await home.run(['call', ...args]);
    assert.match(stderr, cause);
    assert.deepEqual([stdout, code], ['', 1]);
  }
});

test('a single bg_start says that its process ends with the call, and it does', async (t) => {
  const { stdout, stderr, code } = await (await makeHome(t)).run(['call', 'bg_start', '{"command": "sleep 300"}']);
  assert.deepEqual([code, JSON.parse(stdout).id, isRunning(JSON.parse(stdout).pid)], [0, 'bt-1', false]);
  assert.match(stderr, /Stopped bt-1/);
});

test('call - answers each line in order, whatever the file was saved with', async (t) => {
  const input =
    '\ufeff{"action":"bg_list"}\r\n\r\nnot json\r\n{"action":"bg_status","id":"x"}\r\nnull\r\n{"action":"bg_list","input":{},"note":"\u2028"}';
  const { stdout, code } = await (await makeHome(t)).run(['call', '-'], { input });
  const [first, broken, misplaced, empty, last, ...rest] = jsonLines(stdout);
  assert.deepEqual([first, last, rest], [{ ok: true, result: { items: [] } }, first, []]);
  assert.match(broken.error, /^Line 3 is not valid JSON/);
  assert.match(misplaced.error, /"id", which belongs inside "input"/);
  assert.match(empty.error, /^Line 5 must look like/);
  assert.equal(code, 0);
});

test('output reads as it would in a terminal, and each ending has its state', async (t) => {
  const { finish } = session(await makeHome(t));
  const cases = [
    [
      "printf '\\342'; sleep 0.1; printf '\\202'; sleep 0.1; printf '\\254'",
      { state: 'done', exitCode: 0, stdout: '€' },
    ],
    ["printf 'loading 10%%\\rloading 99%%\\r\\033[Kok\\n'", { stdout: 'ok' }],
    ["printf 'a\\nb\\n\\033[2A\\033[2KA\\n'", { stdout: 'A\nb' }],
    [
      'echo out > /dev/stdout; echo err > /dev/stderr; exit 7',
      { state: 'failed', exitCode: 7, stdout: 'out', stderr: 'err' },
    ],
    ['cat; echo "stdin ended"', { state: 'done', stdout: 'stdin ended' }],
    ['printf "%020000d\\ndone" 7', { stdout: `${'7'.padStart(16 * 1024 - 5, '0')}\ndone` }],
    ["echo warning; seq -f 'step %g' 20000 | tr '\\n' '\\r'; printf '\\033[Kok'", { stdout: 'warning\nok' }],
    ['kill -SEGV $$', { state: 'failed', exitCode: null, signal: 'SIGSEGV' }],
    ['(sleep 0.3; echo late) & echo early', { state: 'done', stdout: 'early\nlate' }],
  ];
  for (const [command, expected] of cases) assert.partialDeepStrictEqual(await finish(command), expected);
});

test('a long output is cut to its tail, and the named log holds all of it', async (t) => {
  const { stdout, truncated } = await session(await makeHome(t)).finish('seq 600000');
  const all = Array.from({ length: 600_000 }, (_, index) => index + 1);
  assert.equal(stdout, all.slice(-400).join('\n'));
  assert.equal(readFileSync(truncated.stdout.replace('Full log: ', ''), 'utf8'), `${all.join('\n')}\n`);
});

test('eight processes may run and thirty-two are remembered', async (t) => {
  const { call, finish } = session(await makeHome(t));
  for (let count = 0; count < 8; count++) await call('bg_start', { command: 'sleep 300' });
  await assert.rejects(call('bg_start', { command: 'true' }), /limit of 8 background processes/);
  await assert.rejects(call('bg_kill', { ids: ['bt-1', 'bt-99'] }), /bt-99/);
  assert.equal((await call('bg_status', { id: 'BT-1' })).state, 'running');
  const killed = await call('bg_kill', { ids: ['bt-2', 'bt-3'] });
  assert.deepEqual(
    killed.items.map(({ state }) => state),
    ['killed', 'killed'],
  );
  for (let count = 0; count < 26; count++) await finish('true');
  const ids = (await call('bg_list', {})).items.map(({ id }) => id);
  assert.deepEqual([ids.length, ids[0], ids[1], ids.at(-1)], [32, 'bt-1', 'bt-4', 'bt-34']);
});

test('a signal to call ends its processes', async (t) => {
  const home = await makeHome(t, { files: STUBBORN_SERVER });
  const { child, call } = session(home);
  await call('bg_start', { command: 'node server.cjs' });
  const server = await stubbornServer(home);
  child.kill('SIGINT');
  assert.deepEqual([(await once(child, 'exit'))[0], server.isAlive()], [130, false]);
});

test('a stale record that names an unrelated process leaves that process alone', async (t) => {
  const home = await makeHome(t);
  await home.run(['call', 'bg_list']);
  const bystander = spawn('sleep', ['300'], { detached: true, stdio: 'ignore' });
  afterwards(t, () => bystander.kill());
  const database = new Database(join(home.agentDir, 'session-state.db'));
  afterwards(t, () => database.close());
  database
    .prepare("INSERT INTO process_groups VALUES ('old', ?, 'long ago', ?, 'long ago', ?)")
    .run(bystander.pid, bystander.pid, home.project);
  assert.equal((await home.run(['call', 'bg_list'])).stderr, '');
  assert.ok(isRunning(bystander.pid) && existsSync(home.project));
  assert.deepEqual(database.prepare('SELECT * FROM process_groups').all(), []);
});

test('six processes starting on a fresh database all get a private one, in WAL, with no lock errors', async (t) => {
  const home = await makeHome(t);
  const input = '{"action":"bg_start","input":{"command":"true"}}\n'.repeat(3);
  for (const { stdout, stderr } of await Promise.all(
    Array.from({ length: 6 }, () => home.run(['call', '-'], { input })),
  )) {
    assert.deepEqual(
      jsonLines(stdout).map(({ ok }) => ok),
      [true, true, true],
    );
    assert.doesNotMatch(stderr, /session-state/);
  }
  const path = join(home.agentDir, 'session-state.db');
  const database = new Database(path);
  afterwards(t, () => database.close());
  const pragmas = ['journal_mode', 'application_id', 'user_version'].map((name) =>
    database.pragma(name, { simple: true }),
  );
  assert.deepEqual([...pragmas, statSync(path).mode & 0o777], ['wal', 0x63757069, MIGRATIONS.length, 0o600]);
});

const sqlite = (sql) => (path) => new Database(path).exec(sql).close();
const STRANGERS = {
  "another program's database": [sqlite('CREATE TABLE theirs (x)'), /not a custom-pi database/],
  "a newer version's database": [
    sqlite('PRAGMA application_id = 0x63757069; PRAGMA user_version = 999'),
    /newer custom-pi \(format 999/,
  ],
  'a file that is no database': [(path) => writeFiles('/', { [path]: 'notes' }), /not a custom-pi database/],
};
for (const [what, [create, message]] of Object.entries(STRANGERS)) {
  test(`${what} is left untouched, with a clear message`, async (t) => {
    const home = await makeHome(t);
    const path = join(home.agentDir, 'session-state.db');
    create(path);
    const before = readFileSync(path);
    const started = await home.run(['call', 'bg_start', '{"command": "true"}']);
    assert.match(started.stderr, message);
    assert.equal(started.code, 0);
    const doctor = await home.run(['doctor']);
    assert.match(doctor.stdout, new RegExp(`✗ Database.*${message.source}.*\n.*→ .*mv `));
    assert.equal(doctor.code, 1);
    assert.deepEqual([readFileSync(path), existsSync(`${path}-wal`)], [before, false]);
  });
}

test('a database whose first start got no further than its first page is taken up', async (t) => {
  const home = await makeHome(t, { model: null });
  sqlite('PRAGMA auto_vacuum = INCREMENTAL')(join(home.agentDir, 'session-state.db'));
  const { stderr, code } = await home.run(['call', 'memory_store', '{"content": "Kept"}']);
  assert.deepEqual([stderr, code], ['', 0]);
});

test('doctor says what works, and how to mend what does not', async (t) => {
  const well = await (await makeHome(t)).run(['doctor']);
  assert.match(well.stdout, /✓ Models +2 models from scripted/);
  assert.equal(well.code, 0);

  const home = await makeHome(t, {
    model: null,
    agent: { 'custom-pi.yaml': 'panes:\n  width: wide\n' },
    files: { '.pi/custom-pi.yaml': '' },
  });
  const { stdout, code } = await home.run(['doctor']);
  assert.match(stdout, /! Models.*\n.*\/login/);
  assert.match(stdout, /✗ Settings.*custom-pi\.yaml:2: panes\.width must be a whole number/);
  assert.match(stdout, /! Settings.*not trusted/);
  assert.equal(code, 1);
  assert.equal(JSON.parse((await home.run(['doctor', '--json'])).stdout).ok, false);
});

test("--agent-dir moves everything, and a project's settings need --approve", async (t) => {
  const home = await makeHome(t, {
    files: { '.pi/custom-pi.yaml': 'processes:\n  max_running: 1\n  max_log_mb: 999\n' },
  });
  const input = '{"action":"bg_start","input":{"command":"sleep 300"}}\n'.repeat(2);
  const elsewhere = join(home.root, 'elsewhere');
  const ignored = await home.run(['--agent-dir', elsewhere, 'call', '-'], { input });
  assert.deepEqual(
    jsonLines(ignored.stdout).map(({ ok }) => ok),
    [true, true],
  );
  assert.deepEqual(
    [elsewhere, home.agentDir].map((folder) => existsSync(join(folder, 'session-state.db'))),
    [true, false],
  );
  const approved = await home.run(['--approve', 'call', '-'], { input });
  assert.deepEqual(
    jsonLines(approved.stdout).map(({ ok }) => ok),
    [true, false],
  );
  assert.match(approved.stderr, /:3: processes\.max_log_mb cannot be raised above 256 by a project/);
});

test("-p has the engine's tools, and leaves no process behind", async (t) => {
  const home = await makeHome(t, { model: [calls('bg_start', { command: 'sleep 300' }), says('It runs.')] });
  assert.deepEqual(await home.run(['-p', 'start it']), {
    stdout: 'It runs.\n',
    stderr: 'Stopped bt-1: background processes end with their session.\n',
    code: 0,
  });
  assert.match(home.model.requests[1].results[0], /This run ends with your final answer/);
  assert.equal(isRunning(Number(home.model.requests[1].results[0].match(/pid (\d+)/)[1])), false);
});

test("the first request is at most twice Pi's, and Pi's tool flags hold", async (t) => {
  const home = await makeHome(t);
  await home.run(['-p', 'hi'], { program: PLAIN_PI });
  await home.run(['-p', 'hi']);
  await home.run(['-p', '--no-tools', 'hi']);
  await home.run(['-p', '--tools', 'read,bg_list', 'hi']);
  await home.run(['-p', '--exclude-tools', 'bash', 'hi']);
  await home.run(['-p', '--no-extensions', 'hi']);
  const [pi, ours, none, chosen, noShell, noSearch] = home.model.requests;
  assert.deepEqual([noShell.tools.includes('bg_start'), noSearch.tools.includes('bg_kill')], [false, true]);
  assert.ok(ours.bytes <= 2 * pi.bytes, `${ours.bytes} bytes against ${pi.bytes}`);
  assert.deepEqual([none.tools, chosen.tools], [[], ['read', 'bg_list']]);
});

test("--mode json, --mode rpc and Pi's subcommands work", async (t) => {
  const home = await makeHome(t, {
    model: [says('In JSON.'), says('Over RPC.')],
    files: { 'pack/prompts/mine.md': 'Mine' },
  });
  const events = jsonLines((await home.run(['--mode', 'json', 'hi'])).stdout);
  assert.equal(events.findLast(({ type }) => type === 'message_end').message.content[0].text, 'In JSON.');

  const rpc = home.start(['--mode', 'rpc']);
  rpc.stdin.write('{"type":"prompt","message":"hi"}\n');
  for await (const line of createInterface({ input: rpc.stdout })) if (line.includes('Over RPC.')) break;

  assert.equal((await home.run(['install', './pack'])).code, 0);
  assert.match((await home.run(['list'])).stdout, /pack/);
  assert.match((await home.run(['--list-models'])).stdout, /scripted/);
  assert.match((await home.run(['--help'])).stdout, /custom-pi call NAME[\s\S]*--no-extensions/);
  assert.match((await home.run(['--version'])).stdout, /^custom-pi \d\S* \(Pi \d\S*\)\n$/);
});

test('-p gives a notice between tool calls, and never lets one replace the answer', async (t) => {
  const start = (name) => calls('bg_start', { command: `touch ${name}.ran`, title: name });
  async function* answerAfterSecondEnds() {
    writeFiles(home.project, { cue: '' });
    await sleep(500);
    yield { content: 'The answer.' };
  }
  const late = calls('bg_start', { command: 'until [ -e cue ]; do sleep 0.02; done', title: 'late' });
  const pause = calls('bash', { command: 'until [ -e early.ran ]; do sleep 0.02; done; sleep 1' });
  const home = await makeHome(t, { model: [start('early'), late, pause, answerAfterSecondEnds] });
  assert.equal((await home.run(['-p', 'go'])).stdout, 'The answer.\n');
  assert.equal(home.model.requests.length, 4);
  assert.deepEqual(home.model.requests[3].prompts.join().match(/bt-\d "\w+": done/g), ['bt-1 "early": done']);
});

test('Ctrl+C ends the command that -p is running', async (t) => {
  const home = await makeHome(t, { model: [calls('bash', { command: 'echo $$ > pid; sleep 300' })] });
  const child = home.start(['-p', 'go']);
  child.stdin.end();
  const pid = Number(await until(() => home.read('pid')));
  child.kill('SIGINT');
  assert.deepEqual([(await once(child, 'exit'))[0], isRunning(pid)], [130, false]);
});

test('git never waits for an editor, but uses one that the command names', async (t) => {
  const home = await makeHome(t, { env: { VISUAL: 'sleep 300 #' } });
  for (const args of [
    ['init', '-q'],
    ['config', 'core.editor', 'sleep 300 #'],
  ])
    home.git(...args);
  const { finish } = session(home);
  const editor = `'f() { echo "$MESSAGE" > "$1"; }; f'`;
  assert.match((await finish('git commit --allow-empty')).stderr, /empty commit message/);
  await finish(`MESSAGE=one git -c core.editor=${editor} commit --allow-empty`);
  await finish(`MESSAGE=two EDITOR=${editor} git commit --allow-empty`);
  assert.equal(home.git('log', '--format=%s'), 'two\none\n');
});

test(
  'a tmux server that a process started is spared, since the person may be working in it',
  needs('tmux'),
  async (t) => {
    const home = await makeHome(t);
    const tmux = (...args) => spawnSync('tmux', ['-S', join(home.root, 'tmux'), ...args], { env: home.env }).status;
    afterwards(t, () => tmux('kill-server'));
    const { child, finish } = session(home);
    await finish(`tmux -S ${join(home.root, 'tmux')} new -d -s work`);
    child.stdin.end();
    await once(child, 'exit');
    assert.equal(tmux('has-session', '-t', 'work'), 0);
  },
);
