import assert from 'node:assert/strict';
import { once } from 'node:events';
import { appendFileSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { frontEnd } from '../../support/calls.ts';
import { commitAll, filesUnder, makeHome, writeFiles } from '../../support/home.ts';
import { entryLine, remembering, writeSession } from '../../support/sessions.ts';

const DAY = 86_400_000;

test('sessions are searchable at once, and the index follows their files', async (t) => {
  const home = await makeHome(t);
  const path = writeSession(home, ['Why does the osprey job fail?', 'Its lock file outlives a crash.']);
  const lookAlike = join(home.root, 'project-x');
  writeSession(home, ['The osprey of another project'], { cwd: lookAlike, folder: dirname(path) });
  const memory = remembering(frontEnd(home));
  const found = async (query) => {
    // A look for changes that was slow is not repeated at once, but a new process always looks.
    return (await home.call('memory_search', { query, k: 1 })).results[0]?.text;
  };
  const [question, answer, ...others] = await memory.search('osprey');
  const entryId = JSON.parse(readFileSync(path, 'utf8').split('\n')[1]).id;
  assert.partialDeepStrictEqual(question, { kind: 'chat', role: 'user', entryId, file: path });
  assert.deepEqual([answer.text, others], ['Its lock file outlives a crash.', []]);

  const line = entryLine('user', 'Rename it to kestrel \u2028 please');
  appendFileSync(path, line.slice(0, 90));
  assert.equal(await found('kestrel'), undefined);
  appendFileSync(
    path,
    `${line.slice(90)}not JSON\n\nnull\n{"type":"message","message":{"role":"user","content":7}}\n${entryLine('user', 'And a merlin').trim()}`,
  );
  assert.match(await found('kestrel'), /Rename it/);
  assert.equal(await found('merlin'), 'And a merlin');
  assert.equal((await memory.call('memory_status')).messages, 4);

  await memory.call('memory_edit', { action: 'delete', id: answer.id });
  assert.equal(await found('lock'), undefined);
  writeFileSync(path, `\ufeff${readFileSync(path, 'utf8').replace('osprey', 'goshawk').replaceAll('\n', '\r\n')}`);
  assert.deepEqual([await found('osprey'), await found('goshawk')], [undefined, 'Why does the goshawk job fail?']);
  rmSync(path);
  assert.equal(await found('goshawk'), undefined);
  assert.equal((await memory.call('memory_status')).messages, 0);
  assert.deepEqual(home.model.requests, []);
});

test('secrets in old sessions reach neither the index nor a result', async (t) => {
  const home = await makeHome(t);
  const secrets = [
    `sk-ant-api03-${'Zq8x'.repeat(12)}`,
    `AKIA${'Q7W3'.repeat(4)}`,
    'hunter2hunter2',
    'plum-orchard-ladder',
  ];
  await home.call('vault_set', { key: 'LOGIN_PASSWORD', value: secrets[3] });
  writeSession(home, [
    `Plover keys: ${secrets[0]} and ${secrets[1]}, postgres://app:${secrets[2]}@db/app, then ${secrets[3]}`,
  ]);
  const [{ text }] = (await home.call('memory_search', { query: 'plover' })).results;
  assert.equal(text.match(/\[redacted:/g).length, 4);
  const stored = filesUnder(home.agentDir)
    .filter((path) => path.includes('session-state'))
    .map((path) => readFileSync(path, 'latin1').toLowerCase())
    .join();
  assert.deepEqual(
    secrets.filter((secret) => stored.includes(secret.slice(-12).toLowerCase())),
    [],
  );
});

test('a large file is indexed once, whoever is killed meanwhile and however many work on it', async (t) => {
  const home = await makeHome(t, { model: null });
  const path = writeSession(
    home,
    Array.from({ length: 30_000 }, (_, index) => `Routine remark ${index} about the weather`),
  );
  appendFileSync(
    path,
    entryLine('toolResult', 'dunlin '.repeat(3_000_000)) +
      entryLine('user', `${'Padding sentence. '.repeat(400)}A dunlin at last.`),
  );
  for (const ms of [0, 40]) {
    const { child, call } = frontEnd(home);
    await call('memory_status');
    child.stdin.write('{"action": "memory_search", "input": {"query": "dunlin"}}\n');
    await sleep(30 + ms);
    child.kill('SIGKILL');
    await once(child, 'exit');
  }
  const answers = await Promise.all([1, 2, 3].map(() => home.call('memory_search', { query: 'dunlin', k: 1 })));
  for (const { results } of answers) assert.match(results[0].text, /^Padding.{0,1500}A dunlin at last.$/);
  const memory = remembering(frontEnd(home));
  assert.equal((await memory.call('memory_status')).messages, 30_006);
  assert.equal((await memory.texts('routine weather remark 17'))[0], 'Routine remark 17 about the weather');
});

test('a time in the query, and the words around a message, help to find it', async (t) => {
  const home = await makeHome(t, { model: null, pi: { sessionDir: '~/kept' } });
  const folder = join(home.home, 'kept');
  writeSession(home, ['The avocet build broke over a missing header'], {
    at: new Date(2025, 2, 10, 12).getTime(),
    folder,
  });
  writeSession(home, ['The avocet build broke over a full disk'], { at: Date.now() - DAY, folder });
  writeSession(home, ['Which queue shall we take for invoices?', 'RabbitMQ, since it is there already.'], {
    at: Date.now() - 9 * DAY,
    folder,
  });
  const memory = remembering(frontEnd(home));
  assert.match((await memory.texts('Why did avocet break in March 2025?'))[0], /header/);
  assert.match((await memory.texts('avocet'))[0], /full disk/);
  assert.match((await memory.texts('What did we do yesterday?'))[0], /full disk/);
  assert.match((await memory.texts('invoice queue'))[1], /RabbitMQ/);
  assert.match((await memory.texts('rabb'))[0], /RabbitMQ/);

  writeFiles(home.agentDir, { 'custom-pi.yaml': 'Memory:\n  History: no' });
  assert.deepEqual(await home.call('memory_search', { query: 'avocet' }), { results: [] });
});

test("a session that was copied from another system is not this project's", async (t) => {
  const home = await makeHome(t, { model: null });
  commitAll(home);
  for (const cwd of ['C:\\Users\\me\\shop', 'shop']) writeSession(home, ['The bittern plan'], { cwd });
  assert.deepEqual(await home.call('memory_search', { query: 'bittern' }), { results: [] });
});

test('a deleted message goes from the forks of its session too', async (t) => {
  const home = await makeHome(t, { model: null });
  const path = writeSession(home, ['The shrike is private', 'The wren is not']);
  writeFileSync(join(dirname(path), 'fork.jsonl'), readFileSync(path, 'utf8').replace(/"id":"[^"]+"/, '"id":"fork"'));
  const memory = remembering(frontEnd(home));
  const [{ id }] = await memory.search('shrike');
  await assert.rejects(memory.call('memory_edit', { action: 'edit', id, content: 'Other' }), /can only be deleted/);
  await memory.call('memory_edit', { action: 'delete', id });
  assert.deepEqual(await memory.texts('shrike wren'), ['The wren is not']);
});
