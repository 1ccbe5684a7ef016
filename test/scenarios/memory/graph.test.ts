import assert from 'node:assert/strict';
import { test } from 'node:test';
import { KEY, launch } from '../../support/app.ts';
import { frontEnd, unattended } from '../../support/calls.ts';
import { makeHome, writeFiles } from '../../support/home.ts';
import { calls, findsAndCalls, runs } from '../../support/model.ts';
import { remembering } from '../../support/sessions.ts';

test('the graph is walked both ways through cycles, and lists its surest twenty', async (t) => {
  const memory = remembering(frontEnd(await makeHome(t, { model: null })));
  for (const [from, to] of ['ab', 'bc', 'cd', 'de', 'za', 'ca'])
    await memory.triplet(`Node-${from}`, 'calls', `node-${to}`);
  const hops = async (depth) =>
    (await memory.call('triplet_list', { entity: '`NODE-A`', depth })).items.map(({ hops }) => hops).join('');
  assert.deepEqual([await hops(1), await hops(2), await hops(6)], ['111', '11122', '111223']);
  for (let index = 0; index < 20; index++)
    await memory.triplet('hub', 'defines', `part ${index}`, { confidence: index < 2 ? 0.45 : 0.6 });
  const { items } = await memory.call('triplet_list');
  assert.deepEqual(
    items.map(({ confidence }) => confidence),
    [...Array(6).fill(1), ...Array(14).fill(0.6)],
  );
  assert.equal((await memory.graph({ entity: 'hub' })).length, 18);
  assert.partialDeepStrictEqual(await memory.call('triplet_list', { entity: 'node' }), {
    isExact: false,
    items: [{ predicate: 'calls' }],
  });
  await assert.rejects(memory.triplet('a', 'uses', 'b', { confidence: 0.3 }), /confidence/);
});

test('a newer triplet supersedes what it contradicts, and merging never joins opposites', async (t) => {
  const memory = remembering(frontEnd(await makeHome(t, { model: null })));
  const { id } = await memory.triplet('api', 'uses', 'redis');
  await memory.triplet('api', 'uses', 'hono');
  assert.partialDeepStrictEqual(await memory.triplet('API', "doesn't use", 'Redis'), { superseded: [{ id }] });
  await memory.triplet('api', 'listens on', '3000');
  await memory.triplet('api', 'listens on', '4000', { exclusive: true });
  assert.deepEqual((await memory.graph()).sort(), [
    "API → doesn't use → Redis",
    'api → listens on → 4000',
    'api → uses → hono',
  ]);
  await memory.call('memory_restore', { id });
  assert.deepEqual(await memory.graph({ entity: 'redis', depth: 1 }), ['api → uses → redis']);

  await memory.triplet('job runner', 'depends on', 'queue', { confidence: 0.7 });
  await memory.triplet('the job-runner', 'requires', 'queue', { confidence: 0.9 });
  await memory.triplet('job_runner', 'does not fill', 'queue');
  await memory.triplet('queue', 'requires', 'job runner');
  assert.partialDeepStrictEqual(await memory.call('memory_prune'), { merged: 1 });
  assert.deepEqual((await memory.graph({ entity: 'queue', depth: 1 })).sort(), [
    'job_runner → does not fill → queue',
    'queue → requires → job runner',
    'the job-runner → requires → queue',
  ]);
});

test("an agent's triplet lasts as its subject's type does, and a person's for good", async (t) => {
  const home = await makeHome(t);
  await home.call('triplet_store', { subject: 'make', subject_type: 'tool', predicate: 'builds', object: 'docs' });
  const store = (subject, subject_type) => [
    'triplet_store',
    { subject, subject_type, predicate: 'builds', object: 'docs' },
  ];
  await unattended(home, [
    ...findsAndCalls(...store('make', 'tool')),
    calls(...store('vite', 'tool')),
    calls(...store('a.ts', 'file')),
    calls(...store('the owner', 'person')),
  ]);
  const days = (await home.call('triplet_list')).items.map(({ subject, expiresAt }) => [
    subject,
    expiresAt && Math.round((Date.parse(expiresAt) - Date.now()) / 86_400_000),
  ]);
  assert.deepEqual(Object.fromEntries(days), { make: null, vite: 7, 'a.ts': 90, 'the owner': 1825 });
});

test('the pane shows what is learned and goes stale, and /triplets walks, corrects and deletes', async (t) => {
  const app = await launch(t, { files: { 'src/api.ts': 'one' }, model: [runs('echo two > src/api.ts')] });
  const memory = remembering(frontEnd(app));
  await memory.triplet('hono', 'runs on', 'node', { confidence: 0.8 });
  await memory.triplet('src/api.ts', 'uses', 'hono', { confidence: 0.9 });
  await app.sees(/\+ src\/api.ts → uses → hono +0.9/);
  app.send('Go');
  await app.sees(/src\/api.ts .*hono +stale/);
  writeFiles(app.project, { 'src/api.ts': 'one' });
  assert.equal((await memory.graph())[0], 'src/api.ts → uses → hono');

  app.send('/triplets src/api.ts');
  await app.sees(/Triplets › src\/api.ts[\s\S]*· hono → runs on → node/);
  app.press(KEY.down, KEY.enter);
  await app.sees(/Triplets › src\/api.ts › node.*\n.*│ hono → runs on → node/);
  app.press('e');
  await app.sees('Correct: hono → runs on → node');
  app.press('\x7f'.repeat(4), 'bun', KEY.enter);
  await app.sees('Nothing is known of it');
  await app.loses('Correct:');
  app.press('\x7f');
  await app.sees(/· hono → runs on → bun/);
  app.press('x');
  await app.sees('Delete it for good?');
  app.press('y', KEY.enter);
  await app.sees('Nothing is known of it');
  assert.deepEqual(await memory.graph(), ['hono → runs on → bun']);
});

test('a contradiction is seen through other words, and without being pointed out again', async (t) => {
  const memory = remembering(frontEnd(await makeHome(t, { model: null })));
  await memory.triplet('job runner', 'depends on', 'redis');
  await memory.triplet('job-runner', 'no longer needs', 'redis');
  await memory.triplet('api', 'has', 'tests');
  await memory.triplet('api', 'has no', 'tests');
  await memory.triplet('api', 'listens on', '3000', { exclusive: true });
  await memory.triplet('api', 'listens on', '4000');
  await memory.triplet('api', 'listens on', '5000');
  await memory.triplet('api', 'listens on', 'a socket', { exclusive: false });
  assert.deepEqual((await memory.graph()).sort(), [
    'api → has no → tests',
    'api → listens on → 5000',
    'api → listens on → a socket',
    'job-runner → no longer needs → redis',
  ]);
  const id = await memory.store('tabs', { predicate: 'prefers' });
  const denial = await memory.call('memory_store', { content: 'tabs', predicate: 'does not prefer' });
  assert.partialDeepStrictEqual(denial, { isNew: true, superseded: [{ id }] });
});
