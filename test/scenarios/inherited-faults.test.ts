import assert from 'node:assert/strict';
import { chmodSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { launch } from '../support/app.ts';
import { unattended } from '../support/calls.ts';
import { filesUnder, makeHome, modeOf, PLAIN_PI } from '../support/home.ts';
import { calls, says } from '../support/model.ts';

test('an edit never corrupts a file that is not UTF-8', async (t) => {
  const files = {
    'latin1.txt': Buffer.from('caf\xe9\nport=1\n', 'latin1'),
    'utf16.txt': Buffer.from('\ufeffp', 'utf16le'),
  };
  const home = await makeHome(t, { files });
  const results = await unattended(home, [
    calls('edit', { path: 'latin1.txt', edits: [{ oldText: 'port=1', newText: 'port=2' }] }),
    calls('write', { path: 'latin1.txt', content: 'caf\ufffd\nport=2\n' }),
    calls('edit', { path: 'utf16.txt', edits: [{ oldText: 'p', newText: 'q' }] }),
  ]);
  for (const result of results) assert.match(result, /is not UTF-8.*left as it is/);
  for (const [name, bytes] of Object.entries(files)) assert.deepEqual(readFileSync(join(home.project, name)), bytes);
});

test('a session file is private, and a second process goes on in a copy', async (t) => {
  const home = await makeHome(t, { model: ['One.', 'Two.', 'Three.', 'Four.', 'Five.', 'Six.'].map(says) });
  const sessions = () => filesUnder(join(home.agentDir, 'sessions')).sort();
  const repliesIn = (file) =>
    readFileSync(file, 'utf8')
      .match(/(?<="text":")[A-Z][a-z]+\./g)
      .join(' ');
  await home.run(['-p', 'one']);
  const [file] = sessions();
  assert.deepEqual([file, dirname(file)].map(modeOf), [0o600, 0o700]);

  chmodSync(file, 0o644);
  const app = await launch(t, { home, args: ['--session', file] });
  assert.equal(modeOf(file), 0o600);
  const second = await home.run(['--session', file, '-p', 'two']);
  assert.match(second.stderr, /goes on here in a copy/);
  app.send('three');
  await app.sees('Three.');
  assert.deepEqual(sessions().map(repliesIn), ['One. Three.', 'One. Two.']);

  // Plain Pi knows of no lock.
  await home.run(['--session', file, '-p', 'four'], { program: PLAIN_PI });
  app.send('five');
  await app.sees(/in a copy[\s\S]*Five\./);
  await app.until(() => repliesIn(sessions()[2]) === 'One. Three. Five.');
  assert.equal(repliesIn(file), 'One. Three. Four.');
  assert.deepEqual(sessions().map(modeOf), [0o600, 0o600, 0o600]);

  process.kill(app.pid, 'SIGKILL');
  await app.exited;
  assert.equal((await home.run(['--session', sessions()[2], '-p', 'six'])).stderr, '');
  assert.equal(repliesIn(sessions()[2]), 'One. Three. Five. Six.');
});
