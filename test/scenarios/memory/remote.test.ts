import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { test } from 'node:test';
import { frontEnd } from '../../support/calls.ts';
import { startEmbeddings } from '../../support/embeddings.ts';
import { afterwards, commitAll, makeHome, writeFiles } from '../../support/home.ts';
import { says } from '../../support/model.ts';
import { NEEDS_POSTGRES, PASSWORD, startPostgres } from '../../support/postgres.ts';
import { remembering } from '../../support/sessions.ts';

const configure = (home, memory) => writeFiles(home.agentDir, { 'custom-pi.yaml': { memory } });
const open = (home) => remembering(frontEnd(home));

async function findsByMeaning(t, more = {}) {
  const service = await startEmbeddings(t);
  const home = await makeHome(t, { model: [says('Yes.')] });
  await open(home).store('The automobile is parked behind the shed');
  await home.call('vault_set', { key: 'EMBED', value: 'embed-key-7f3a9c21' });
  const use = (model) =>
    configure(home, { ...more, embeddings: { url: `${service.url}/`, model, key: '$PI_SECRET_EMBED' } });
  use('small');
  const memory = open(home);
  for (const text of ['A kitten sleeps in the shed', 'The car needs petrol']) await memory.store(text);
  assert.deepEqual(await memory.texts('car'), ['The car needs petrol', 'The automobile is parked behind the shed']);
  assert.equal(service.requests[0].authorization, 'Bearer embed-key-7f3a9c21');
  assert.equal(service.inputs().filter((text) => text.includes('automobile')).length, 1);

  await home.run(['--no-session', '-p', `Is the feline about? ghp_${'aB3d'.repeat(9)}`]);
  assert.match(home.model.requests[0].prompts[1], /A kitten sleeps/);
  assert.doesNotMatch(service.inputs().join(), /ghp_/);
  assert.partialDeepStrictEqual((await home.call('budget_status')).by.model, [{ name: 'embeddings/small' }]);

  for (const change of [() => use('a-larger-model'), () => (service.size = 128)]) {
    change();
    service.requests.length = 0;
    assert.deepEqual(await open(home).texts('feline'), ['A kitten sleeps in the shed']);
    assert.equal(service.inputs().length, 4, 'the query, and each record once more');
  }
}

test('embeddings find by meaning, and another model embeds everything again', (t) => findsByMeaning(t));

test('an embeddings endpoint that misbehaves loses no write, and words still find it', async (t) => {
  const service = await startEmbeddings(t);
  const home = await makeHome(t, { model: null });
  configure(home, { embeddings: { url: service.url, model: 'small' } });
  const faults = {
    'answered 401': 401,
    'did not answer with JSON': (response) => response.end('<html>'),
    'one vector for each text': (response) => response.end('{"data":[{"index":0,"embedding":["a"]}]}'),
    'failed: ': (response) => response.socket.destroy(),
  };
  for (const [index, [cause, fault]] of Object.entries(faults).entries()) {
    service.faults = [fault];
    const input = [
      ['memory_store', { content: `Kitten ${index}` }],
      ['memory_search', { query: `${index}` }],
    ].map(([action, input]) => JSON.stringify({ action, input }));
    const { stdout, stderr } = await home.run(['call', '-'], { input: input.join('\n') });
    assert.match(
      stderr,
      new RegExp(`^custom-pi: The embeddings endpoint .*${cause}.* searched by its words alone meanwhile.\n$`),
    );
    assert.match(stdout.split('\n')[1], new RegExp(`Kitten ${index}`));
  }
  service.faults = [429, 503];
  assert.equal((await open(home).texts('feline')).length, 4);
});

test('a project cannot say where memories are sent', async (t) => {
  const service = await startEmbeddings(t);
  const home = await makeHome(t, {
    model: null,
    files: { '.pi/custom-pi.yaml': { memory: { embeddings: { url: service.url, model: 'small' } } } },
  });
  const { stderr } = await home.run(['call', '--approve', 'memory_store', '{"content": "Private"}']);
  assert.match(stderr, /memory.embeddings.url cannot be set by a project/);
  assert.deepEqual(service.requests, []);
});

test('a database that never answers holds up neither a write nor a turn', async (t) => {
  const silent = createServer((socket) => socket.on('error', () => {}).resume());
  await once(silent.listen(0, '127.0.0.1'), 'listening');
  afterwards(t, () => silent.close());
  const home = await makeHome(t, { model: [says('Yes.')] });
  configure(home, { postgres_url: `postgres://tester@127.0.0.1:${silent.address().port}/none` });
  assert.partialDeepStrictEqual(await home.call('memory_store', { content: 'Herons nest on the roof' }), {
    shared: false,
  });
  assert.equal((await home.run(['-p', 'Where do herons nest?'])).stdout, 'Yes.\n');
  assert.match(home.model.requests[0].prompts[1], /on the roof/);
});

test('PostgreSQL', NEEDS_POSTGRES, async (t) => {
  const postgres = await startPostgres(t);

  async function machine(t, postgres_url, origin) {
    const home = await makeHome(t, { model: null, env: { MEMORY_DB: postgres_url } });
    commitAll(home);
    home.git('remote', 'add', 'origin', origin);
    configure(home, { postgres_url: '$MEMORY_DB' });
    return home;
  }

  await t.test('holds the vectors of records, and another model embeds them again', async (t) => {
    const postgres_url = await postgres.newDatabase();
    await findsByMeaning(t, { postgres_url });
    const sizes = await postgres.query(
      postgres_url,
      'SELECT vector_dims(embedding) AS size, count(*)::int FROM custom_pi_vectors GROUP BY model, 1 ORDER BY 1',
    );
    assert.deepEqual(sizes, [
      { size: 128, count: 3 },
      { size: 256, count: 3 },
    ]);
  });

  await t.test('shares records between clones on two machines, through an outage', async (t) => {
    const url = await postgres.newDatabase();
    const desk = await machine(t, url, 'git@git.example.invalid:Team/shop.git');
    const laptop = await machine(t, url, 'https://me:token@git.example.invalid/team/shop');
    const other = await machine(t, url, 'https://git.example.invalid/team/other');
    const [first, second] = [open(desk), open(laptop)];
    const [port, owner] = [await first.store('Egret listens on 8080'), await first.store('Egret has no owner')];
    await first.store('Egret is a bird', { project: 'global' });
    assert.equal((await second.texts('egret')).length, 3);
    assert.deepEqual(await open(other).texts('egret'), ['Egret is a bird']);

    await postgres.stop();
    const { stdout, stderr } = await desk.run(['call', 'memory_store', '{"content": "Egret was down on Monday"}']);
    assert.equal(JSON.parse(stdout).shared, false);
    assert.match(stderr, /PostgreSQL: .*Records are kept on this machine/);
    assert.ok(!stderr.includes(PASSWORD));
    await first.call('memory_edit', { action: 'edit', id: port, content: 'Egret listens on 8081' });
    await second.call('memory_edit', { action: 'edit', id: port, content: 'Egret listens on 9090' });
    await second.call('memory_edit', { action: 'delete', id: owner });
    assert.equal((await first.texts('egret')).length, 4);
    for (const { child } of [first, second]) child.kill('SIGKILL');

    await postgres.start();
    for (const home of [desk, laptop])
      assert.partialDeepStrictEqual(await home.call('memory_status'), { postgres: 'on', unsent: 0 });
    for (const home of [desk, laptop]) {
      assert.deepEqual((await open(home).texts('egret')).sort(), [
        'Egret is a bird',
        'Egret listens on 9090',
        'Egret was down on Monday',
      ]);
    }
    assert.partialDeepStrictEqual((await desk.call('memory_removed')).items, [
      { fact: { text: 'Egret listens on 8081' } },
    ]);

    await postgres.query(url, 'DROP TABLE custom_pi, custom_pi_records');
    await desk.call('memory_status');
    assert.deepEqual(await postgres.query(url, 'SELECT count(*)::int FROM custom_pi_records'), [{ count: 3 }]);
  });
});
