import assert from 'node:assert/strict';
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  symlinkSync,
  truncateSync,
  utimesSync,
} from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import Database from 'better-sqlite3';
import { KEY, launch } from '../support/app.ts';
import { frontEnd, unattended } from '../support/calls.ts';
import { commitAll, filesUnder, makeHome, modeOf, writeFiles } from '../support/home.ts';
import { calls, findsAndCalls, runs, says } from '../support/model.ts';
import { until } from '../support/until.ts';

const numbered = (count) => Array.from({ length: count }, (_, index) => `line ${index + 1}\n`).join('');
const edits = (path, oldText, newText) => calls('edit', { path, edits: [{ oldText, newText }] });
const treeOf = (folder) =>
  Object.fromEntries(
    filesUnder(folder)
      .sort()
      .map((path) => [path, [readFileSync(path, 'hex'), modeOf(path)]]),
  );
const outcomes = ({ files }) =>
  Object.fromEntries(files.map(({ path, outcome, chosen }) => [path, chosen ? outcome : `kept (${outcome})`]));

for (const kind of ['a repository', 'a plain folder']) {
  test(`in ${kind}, undo takes back edits, writes and shell changes byte for byte, and redo brings them back`, async (t) => {
    const home = await makeHome(t, {
      files: {
        '.gitattributes': '* text=auto\n',
        'edited.txt': 'old\n',
        'crlf.txt': 'one\r\ntwo\r\n',
        'src/deep/gone.bin': Buffer.from([0, 255, 1]),
        'run.sh': '#!/bin/sh\n',
        'moved é.txt': 'moves',
        'was-file': 'a file',
      },
    });
    symlinkSync('edited.txt', join(home.project, 'link'));
    if (kind === 'a repository') {
      commitAll(home);
      writeFiles(home.project, { 'edited.txt': 'stashed\n' });
      home.git('stash');
      writeFiles(home.project, { 'edited.txt': 'staged old\n', 'untracked.txt': 'mine' });
      home.git('add', 'edited.txt');
    }
    const before = treeOf(home.project);
    await unattended(home, [
      edits('edited.txt', 'old', 'new'),
      calls('write', { path: 'made/deep/new.txt', content: 'new' }),
      runs('rm -r src crlf.txt; rm -f untracked.txt; chmod -x run.sh; mv moved*.txt there.txt; ln -sfn run.sh link'),
      runs('rm was-file; mkdir was-file; echo inner > was-file/inner; echo more >> edited.txt'),
    ]);
    const after = treeOf(home.project);
    assert.notDeepEqual(after, before);

    const { call } = frontEnd(home);
    assert.equal(outcomes(await call('undo', { preview: true }))['made/deep/new.txt'], 'delete');
    assert.deepEqual(treeOf(home.project), after);
    await call('undo');
    assert.deepEqual(treeOf(home.project), before);
    assert.deepEqual(
      [readlinkSync(join(home.project, 'link')), existsSync(join(home.project, 'made'))],
      ['edited.txt', false],
    );
    await assert.rejects(call('undo'), /nothing to undo/);
    await call('redo');
    assert.deepEqual(treeOf(home.project), after);
    await assert.rejects(call('redo'), /nothing to redo/);
    await call('undo');
    assert.deepEqual(treeOf(home.project), before);
  });
}

test("the user's edits, between calls and since, are kept", async (t) => {
  const files = { 'shared.txt': numbered(30), 'clash.txt': 'a\n', 'theirs.txt': 'theirs\n' };
  const home = await makeHome(t, { files });
  const change = (path, from, to) => writeFiles(home.project, { [path]: home.read(path).replace(from, to) });
  const meanwhile = async function* () {
    await until(async () => (await home.call('change_list')).items[0]?.files.length === 3);
    change('shared.txt', 'line 10\n', 'user 10\n');
    change('theirs.txt', 'theirs', 'still theirs');
    yield* runs("sed -i 's/line 20/agent 20/' shared.txt")();
  };
  await unattended(home, [
    runs("sed -i 's/^line 1$/agent 1/' shared.txt; echo b > clash.txt; echo x > made.txt"),
    meanwhile,
  ]);
  change('shared.txt', 'line 30', 'user 30');
  change('clash.txt', 'b', 'user');
  change('made.txt', 'x', 'user');

  assert.deepEqual(outcomes(await home.call('undo')), {
    'clash.txt': 'kept (conflict)',
    'made.txt': 'kept (conflict)',
    'shared.txt': 'merge',
  });
  assert.equal(home.read('shared.txt'), numbered(30).replace('line 10', 'user 10').replace('line 30', 'user 30'));
  assert.deepEqual(['clash.txt', 'made.txt', 'theirs.txt'].map(home.read), ['user\n', 'user\n', 'still theirs\n']);
});

test("another agent's changes during a long command are not taken back with it", async (t) => {
  const home = await makeHome(t, { files: { 'gen.sh': 'echo made > generated.txt', 'other.txt': 'old' } });
  const person = frontEnd(home);
  const slow = await person.start('slow', [
    runs('touch started; while [ ! -e ../go ]; do sleep 0.05; done; echo a > a.txt'),
  ]);
  await until(() => existsSync(join(home.project, 'started')));
  const quick = await person.start('quick', [
    edits('other.txt', 'old', 'new'),
    runs('echo b > b.txt'),
    runs('sh gen.sh'),
  ]);
  await quick.ended();
  await unattended(home, [calls('write', { path: 'elsewhere.txt', content: 'from another process' })]);
  writeFiles(home.root, { go: '' });
  await slow.ended();

  const turns = Object.fromEntries((await person.call('change_list')).items.map(({ task, id }) => [task, id]));
  assert.deepEqual(outcomes(await person.call('undo', { id: turns.slow })), { 'a.txt': 'delete', started: 'delete' });
  assert.deepEqual(outcomes(await person.call('undo', { id: turns.quick })), {
    'b.txt': 'delete',
    'generated.txt': 'kept (delete)',
    'other.txt': 'restore',
  });
});

test('undo never deletes a file that it has no copy of, or that was only out of view', async (t) => {
  const home = await makeHome(t, {
    files: { '.gitignore': '.env\n*.log\n', '.env': 'A=1', 'old.log': 'kept', 'seen.txt': 'seen', 'huge.bin': '' },
  });
  truncateSync(join(home.project, 'huge.bin'), 11 * 1024 * 1024);
  home.git('init', '--quiet');
  await unattended(home, [runs('echo seen.txt > .gitignore; echo more >> huge.bin')]);
  assert.deepEqual(outcomes(await home.call('undo')), { '.gitignore': 'restore' });
  assert.deepEqual(['.env', 'old.log', 'seen.txt'].map(home.read), ['A=1', 'kept', 'seen']);

  await unattended(home, [edits('.env', 'A=1', 'A=2')]);
  await home.call('undo');
  assert.equal(home.read('.env'), 'A=1');
});

test('a change that keeps size and time is seen, in a repository inside the project too', async (t) => {
  const home = await makeHome(t, { files: { 'lib/a.txt': 'aaa', 'hidden.txt': 'old' } });
  home.git('-C', 'lib', 'init', '--quiet');
  home.git('init', '--quiet');
  home.git('add', 'hidden.txt');
  home.git('commit', '--quiet', '--message', 'Start');
  home.git('update-index', '--assume-unchanged', 'hidden.txt');
  writeFiles(home.project, { 'hidden.txt': 'own' });
  utimesSync(join(home.project, 'lib/a.txt'), 1000, 1000);
  await unattended(home, [runs('printf bbb > lib/a.txt; touch -d @1000 lib/a.txt; rm hidden.txt')]);
  await home.call('undo');
  assert.deepEqual(['lib/a.txt', 'hidden.txt'].map(home.read), ['aaa', 'own']);
});

test('what the user saves during a command that only reads is no part of the turn', async (t) => {
  const home = await makeHome(t, { files: { 'a.txt': 'a' } });
  const ran = unattended(home, [runs('ls'), runs('until grep -q saved a.txt; do sleep 0.05; done')]);
  await until(() => home.model.requests.length === 2);
  await sleep(300);
  writeFiles(home.project, { 'a.txt': 'saved' });
  await ran;
  assert.deepEqual((await home.call('change_list')).items, []);
});

test('/changes is live, and /undo shows the files first, spares unticked ones, and may rewind the conversation', async (t) => {
  const app = await launch(t, { files: { 'notes.md': 'keep this\n' }, model: [says('Hello.')] });
  app.send('hello');
  await app.sees('Hello.');
  app.model.add(runs('while [ ! -e ../go ]; do sleep 0.05; done; rm notes.md; echo hi > a.txt'), says('Tidied.'));
  app.send('tidy up');
  await app.request(2);
  app.send('/changes');
  await app.sees('No agent has changed a file');
  writeFiles(app.root, { go: '' });
  await app.sees(/Pi tidy up[\s\S]*\+ a\.txt[\s\S]*- notes\.md/);
  await app.sees('+hi');
  app.press(KEY.esc);
  await app.sees('Tidied.');

  app.send('/undo');
  await app.sees(/✓ delete +a\.txt[\s\S]*✓ restore +notes\.md/);
  assert.equal(app.read('notes.md'), '');
  app.press(' ');
  await app.sees('put back 1 file');
  app.press(KEY.enter);
  await app.sees('Restored notes.md');
  assert.deepEqual(['notes.md', 'a.txt'].map(app.read), ['keep this\n', 'hi\n']);
  app.model.add(says('Understood.'));
  app.send('well?');
  assert.match((await app.request(4)).prompts.at(-2), /put files back[\s\S]*Restored notes\.md/);
  await app.sees('Understood.');

  app.send('/redo');
  await app.sees(/✓ delete +notes\.md/);
  app.press(KEY.enter);
  await app.sees('Deleted notes.md');
  app.send('/undo');
  await app.sees('c chat too');
  app.press('c');
  await app.sees('The conversation went back too.');
  assert.doesNotMatch(app.text, /Tidied\./);
  assert.deepEqual(['notes.md', 'a.txt'].map(app.read), ['keep this\n', '']);
  app.press(KEY.enter);
  assert.deepEqual((await app.request(5)).prompts, ['hello', 'tidy up']);
});

test('a checkpoint brings back files and conversation, from another session too, and one is taken every ten turns', async (t) => {
  const app = await launch(t, { files: { 'a.txt': 'first' } });
  for (let turn = 1; turn <= 10; turn++) {
    app.model.add(says(`Reply ${turn}.`));
    app.send(`prompt ${turn}`);
    await app.sees(`Reply ${turn}.`);
    if (turn !== 2) continue;
    app.send('/checkpoint Before the refactor');
    await app.sees('Saved checkpoint 1');
  }
  writeFiles(app.project, { 'a.txt': 'second', 'b.txt': 'added' });
  app.send('/new');
  await app.loses('Reply 10.');
  app.send('/checkpoint');
  await app.sees(/after turn 10[\s\S]*Before the refactor/);
  app.press(KEY.down, KEY.enter);
  await app.sees(/✓ restore +a\.txt[\s\S]*✓ delete +b\.txt[\s\S]*c chat too/);
  app.press('c');
  await app.sees('The conversation went back too.');
  assert.deepEqual(['a.txt', 'b.txt'].map(app.read), ['first', '']);
  app.send('again');
  assert.deepEqual((await app.request(11)).prompts, ['prompt 1', 'prompt 2', 'again']);

  await app.call('undo');
  assert.deepEqual(['a.txt', 'b.txt'].map(app.read), ['second', 'added']);
});

test('an agent may save a checkpoint but must ask to restore one, and old copies are pruned', async (t) => {
  const home = await makeHome(t, { files: { 'a.txt': 'saved' } });
  const results = await unattended(home, [
    ...findsAndCalls('session', { action: 'save', label: 'named' }),
    runs('echo between > a.txt'),
    runs('echo last > a.txt'),
    calls('session', { action: 'restore', label: 'named' }),
  ]);
  assert.match(results.at(-1), /nobody is here/);
  const database = new Database(join(home.agentDir, 'session-state.db'));
  t.after(() => database.close());
  const count = (table) => database.prepare(`SELECT count(*) FROM ${table}`).pluck().get();
  database.exec('UPDATE turns SET at = 1; UPDATE checkpoints SET at = 1; UPDATE blobs SET used_at = 1');
  rmSync(join(home.project, 'a.txt'));
  await home.call('session', { action: 'restore', label: 'NAMED' });
  assert.equal(home.read('a.txt'), 'saved');
  assert.deepEqual([count('turns'), count('blobs')], [1, 2]);
  assert.deepEqual(await home.call('session', { action: 'compact' }), { removed: 1 });
});

test('links, and folders that were there before, do not mislead an undo', async (t) => {
  const home = await makeHome(t, { files: { 'src/a.txt': 'a', 'one.txt': 'one', 'two.txt': 'second' } });
  mkdirSync(join(home.project, 'empty'));
  commitAll(home);
  const before = treeOf(home.project);
  await unattended(home, [runs('mv src lib && ln -s lib src; ln -f two.txt one.txt; echo x > empty/x')]);
  await home.call('undo');
  assert.deepEqual(treeOf(home.project), before);
  assert.deepEqual(readdirSync(home.project), ['.git', 'empty', 'one.txt', 'src', 'two.txt']);
});

test('an undo works in an ignored folder, without the repository, and again once a conflict is gone', async (t) => {
  const home = await makeHome(t, { files: { '.gitignore': 'play', 'play/a.txt': 'old\n', 'b.txt': 'old\n' } });
  commitAll(home);
  const cwd = join(home.project, 'play');
  home.model.add(runs('sed -i s/old/new/ a.txt'), says('Changed.'));
  await home.run(['-p', 'go'], { cwd });
  await home.call('undo', {}, { cwd });
  assert.equal(home.read('play/a.txt'), 'old\n');

  await unattended(home, [runs('echo new > b.txt')]);
  rmSync(join(home.project, '.git'), { recursive: true });
  writeFiles(home.project, { 'b.txt': 'mine\n' });
  const { id, files } = await home.call('undo');
  assert.equal(files[0].outcome, 'conflict');
  writeFiles(home.project, { 'b.txt': 'new\n' });
  await home.call('undo', { id });
  assert.equal(home.read('b.txt'), 'old\n');
});

test('restoring a checkpoint keeps files that were ignored when it was saved', async (t) => {
  const home = await makeHome(t, { files: { '.gitignore': '.env\n', '.env': 'A=1', 'a.txt': 'a' } });
  const { id } = await home.call('session', { action: 'checkpoint' });
  await unattended(home, [runs('echo dist > .gitignore; mv a.txt b.txt')]);
  const expected = { '.env': 'kept (delete)', '.gitignore': 'restore', 'a.txt': 'restore', 'b.txt': 'delete' };
  assert.deepEqual(outcomes(await home.call('session', { action: 'restore', id })), expected);
});
