// What records must do, whichever way they are kept and searched.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import Database from 'better-sqlite3';
import { frontEnd } from '../../support/calls.ts';
import { startEmbeddings } from '../../support/embeddings.ts';
import { commitAll, makeHome, modeOf, writeFiles } from '../../support/home.ts';
import { NEEDS_POSTGRES, startPostgres } from '../../support/postgres.ts';
import { remembering } from '../../support/sessions.ts';

const MOMENT = 0.05 / 86_400;

const TERMS = {
  "can't": "The old importer can't read gzip",
  'dry-run': 'Pass --dry-run before a migration',
  'app.ts': 'Routes are registered in src/app.ts',
  'std::vec': 'Prefer std::vec over a linked list',
  'C++': 'The codec is written in C++',
  'C#': 'The launcher is C# and stays so',
  AND: 'Filters are joined with AND here',
  'foo-bar': 'The foo-bar queue is drained nightly',
  '"exact phrase"': 'Give the exact phrase to the index',
  '/etc/nginx/conf.d': 'Sites live in /etc/nginx/conf.d/sites',
  '🚀': 'A 🚀 marks a launch commit',
  备份: '部署前先备份数据库',
  猫: 'うちの猫はキーボードが好きです',
  キーボード: 'うちの猫はキーボードが好きです',
  CAFE: 'The café menu comes from a spreadsheet',
  'user name': 'Call getUserName for the label',
  '=>': 'Write handlers as () => value',
  '"': 'Strings take " and never a backtick',
  'NEAR(a b)': 'Try NEAR(a b) in that dialect',
  "100%_'; DROP TABLE memories; --": "Input like 100%_'; DROP TABLE memories; -- is harmless",
};

const CONTRACT = {
  async 'a record is stored, found, edited and deleted'({ open }) {
    const memory = open();
    const given = {
      tags: ['Ops ', 'ops'],
      type: 'decision',
      predicate: 'avoids',
      polarity: 'negative',
      source_type: 'manual',
    };
    const id = await memory.store('Friday migrations', given);
    await memory.store('Lint before a commit');
    const [found, ...others] = await open().search('migrating on fridays');
    assert.deepEqual(others, []);
    assert.partialDeepStrictEqual(found, {
      id,
      ...{ text: 'Friday migrations', tags: ['ops'], type: 'decision' },
      predicate: 'avoids',
      polarity: 'negative',
      expiresAt: null,
      source: { by: 'person', type: 'manual' },
    });
    assert.deepEqual(await memory.texts('Friday lint', { tag: 'OPS' }), ['Friday migrations']);
    assert.deepEqual(await memory.texts('', { tag: 'ops' }), ['Friday migrations']);
    await memory.call('memory_edit', { action: 'edit', id, content: 'Weekend rollouts' });
    assert.deepEqual([await memory.texts('Friday'), await memory.texts('weekend')], [[], ['Weekend rollouts']]);
    await memory.call('memory_edit', { action: 'delete', id });
    assert.deepEqual(await memory.texts('weekend'), []);
    await assert.rejects(memory.call('memory_edit', { action: 'delete', id }), /no memory with the id/);
  },

  async 'any text is a query that finds what contains it'({ open }) {
    const memory = open();
    for (const text of [
      ...Object.values(TERMS),
      'Plain C and a bar of foo, and so on',
      'A NUL \0 and a lone \ud800 half',
    ])
      await memory.store(text);
    for (const [query, text] of Object.entries(TERMS)) assert.equal((await memory.texts(query))[0], text, query);
    for (const query of ['', ' ', '*', '(', '\\', '\0', '\ud800', 'x'.repeat(200_000)])
      assert.ok(Array.isArray(await memory.texts(query)));
  },

  async "a project's records are its worktrees' too, and no other project's"({ home, open }) {
    const [one, two, dashed, tree] = ['one/api', 'two/api', 'one-api', 'tree'].map((name) => join(home.root, name));
    writeFiles(home.root, { 'one/api/src/a': '', 'two/api/a': '', 'one-api/a': '' });
    const git = (...args) => home.git('-C', one, ...args);
    commitAll({ git });
    git('worktree', 'add', '--quiet', tree);
    const id = await open(join(one, 'src')).store('Pelican is the staging host');
    await open(two).store('Pelican jokes are welcome', { project: 'global' });
    assert.equal((await open(tree).texts('pelican')).length, 2);
    const outsider = open(dashed);
    for (const memory of [open(two), outsider])
      assert.deepEqual(await memory.texts('pelican'), ['Pelican jokes are welcome']);
    assert.equal((await outsider.call('memory_list', { project: 'global' })).items.length, 1);
    await assert.rejects(outsider.call('memory_edit', { action: 'delete', id }), /no memory/);
  },

  async 'a fact said fifty times is one record, and its denial replaces it'({ open }) {
    const memory = open();
    const ids = new Set();
    for (let time = 0; time < 50; time++)
      ids.add(
        await memory.store(
          time % 2 ? 'Tabs  are fine ' : 'Tabs are fine',
          time ? { ttlDays: 1 } : { type: 'decision' },
        ),
      );
    assert.equal(ids.size, 1);
    assert.partialDeepStrictEqual(await memory.search('tabs'), [{ expiresAt: null, type: 'decision' }]);
    assert.equal(
      await memory.store('First', { idempotency_key: 'k' }),
      await memory.store('Second', { idempotency_key: 'k' }),
    );
    await memory.store('Tabs are fine', { polarity: 'negative' });
    assert.deepEqual(
      (await memory.search('tabs')).map(({ polarity }) => polarity),
      ['negative'],
    );
  },

  async 'what expires or is said twice is pruned, logged and can be restored'({ home, open }) {
    const memory = open();
    await memory.call('memory_prune');
    await memory.store('The heron cache is warm', { ttlDays: MOMENT });
    for (const text of ['Use the heron linter.', 'use heron linter', 'Do not use the heron linter'])
      await memory.store(text);
    await sleep(60);
    assert.deepEqual(await memory.texts('cache'), []);
    const { id, ...counts } = await memory.call('memory_prune');
    assert.deepEqual(counts, { expired: 1, merged: 1 });
    assert.deepEqual((await memory.texts('heron')).sort(), ['Do not use the heron linter', 'Use the heron linter.']);
    const path = join(home.agentDir, 'prune-log.json');
    const [{ removed }] = JSON.parse(readFileSync(path, 'utf8'));
    assert.partialDeepStrictEqual(removed, [
      { reason: 'expired', fact: { text: 'The heron cache is warm' } },
      { reason: 'merged', fact: { text: 'use heron linter' }, kept: { text: 'Use the heron linter.' } },
    ]);
    assert.equal(modeOf(path), 0o600);
    await memory.call('memory_restore', { id });
    assert.partialDeepStrictEqual(await memory.call('memory_prune'), { expired: 0, merged: 0 });
    assert.equal((await memory.texts('heron')).length, 4);
  },

  async 'eight processes write at once, and none that is killed loses what it acknowledged'({ open }) {
    const written = await Promise.all(
      Array.from({ length: 8 }, async (_, writer) => {
        const memory = open();
        const ids = [];
        for (let note = 0; note < 15; note++) ids.push(await memory.store(`Note ${note} of writer ${writer}`));
        memory.child.stdin.write(
          `${JSON.stringify({ action: 'memory_store', input: { content: `Cut short ${writer}` } })}\n`,
        );
        await sleep(writer);
        memory.child.kill('SIGKILL');
        await once(memory.child, 'exit');
        return ids;
      }),
    );
    assert.deepEqual((await open().search('writer', { k: 200 })).map(({ id }) => id).sort(), written.flat().sort());
  },
};

const BACK_ENDS = {
  SQLite: async () => async () => ({}),
  'SQLite with embeddings': async (t) => {
    const { url } = await startEmbeddings(t);
    return async () => ({ embeddings: { url, model: 'small', min_similarity: 0.8 } });
  },
  'PostgreSQL with pgvector': async (t) => {
    const [{ url }, postgres] = [await startEmbeddings(t), await startPostgres(t)];
    return async () => ({
      postgres_url: await postgres.newDatabase(),
      embeddings: { url, model: 'small', min_similarity: 0.8 },
    });
  },
};

for (const [name, start] of Object.entries(BACK_ENDS)) {
  test(name, name.startsWith('PostgreSQL') ? NEEDS_POSTGRES : {}, async (t) => {
    const settings = await start(t);
    for (const [title, check] of Object.entries(CONTRACT)) {
      await t.test(title, async (t) => {
        const home = await makeHome(t, { model: null, agent: { 'custom-pi.yaml': { memory: await settings() } } });
        let warnings = '';
        const open = (cwd) => {
          const memory = remembering(frontEnd(home, { cwd }));
          memory.child.stderr.on('data', (text) => (warnings += text));
          return memory;
        };
        await check({ home, open });
        assert.equal(warnings, '', 'nothing fell back');
      });
    }
  });
}

test('pruning many records gives their disk space back', async (t) => {
  const home = await makeHome(t, { model: null });
  const size = () => statSync(join(home.agentDir, 'session-state.db')).size;
  const input = Array.from({ length: 2000 }, (_, index) =>
    JSON.stringify({
      action: 'memory_store',
      input: { content: `Reading ${index}: ${'steady '.repeat(60)}`, ttlDays: 1 / 86_400 },
    }),
  ).join('\n');
  await home.run(['call', '-'], { input });
  const before = size();
  await sleep(1000);
  assert.partialDeepStrictEqual(await home.call('memory_prune'), { expired: 2000 });
  assert.ok(size() < before / 4, `${before} bytes became ${size()}`);
});

test('pruning happens by itself, once a day', async (t) => {
  const home = await makeHome(t, { model: null });
  await home.call('memory_prune');
  await home.call('memory_store', { content: 'Fleeting', ttlDays: 1e-9 });
  await home.call('memory_store', { content: 'Today' });
  assert.deepEqual(await home.call('memory_removed'), { items: [] });
  const database = new Database(join(home.agentDir, 'session-state.db'));
  database.exec('UPDATE chores SET at = at - 86400000').close();
  await home.call('memory_store', { content: 'Tomorrow' });
  assert.partialDeepStrictEqual((await home.call('memory_removed')).items, [{ fact: { text: 'Fleeting' } }]);
});

test('bad input is refused with its cause, and a damaged log is never overwritten', async (t) => {
  const home = await makeHome(t, { model: null });
  const memory = remembering(frontEnd(home));
  await memory.call('vault_set', { key: 'DB_PASSWORD', value: 'plum-orchard-ladder' });
  await assert.rejects(memory.store(`The key is ghp_${'aB3d'.repeat(9)}`), /holds a key or a password/);
  await assert.rejects(memory.store('Log in with plum-orchard-ladder'), /holds a key or a password/);
  await assert.rejects(memory.triplet('SMTP_PASSWORD', 'equals', 'Zq8xT3vLm5Kd'), /holds a key or a password/);
  await assert.rejects(memory.store(' \n'), /blank/);
  await assert.rejects(memory.store('x'.repeat(20_001)), /content/);
  await assert.rejects(memory.store('Soon', { valid_until: '2099-02-30' }), /must be a date/);
  await assert.rejects(memory.store('Elsewhere', { project: 'no/such/folder' }), /is not one/);

  await memory.call('memory_prune');
  writeFiles(home.agentDir, { 'prune-log.json': '[{"id": "cut' });
  await memory.store('Fleeting', { ttlDays: MOMENT });
  await sleep(60);
  await assert.rejects(memory.call('memory_prune'), /Cannot read .*prune-log.json/);
  writeFiles(home.agentDir, { 'prune-log.json': '\ufeff[]\r\n' });
  const { id, expired } = await memory.call('memory_prune');
  assert.equal(expired, 1);
  const log = readFileSync(join(home.agentDir, 'prune-log.json'), 'utf8');
  for (const field of ['source', 'tags', 'updatedAt']) {
    writeFiles(home.agentDir, { 'prune-log.json': log.replace(`"${field}"`, '"other"') });
    await assert.rejects(memory.call('memory_restore', { id }), /prune-log.json: the fact "Fleeting" has lost a field/);
  }
});
