import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { KEY, launch } from '../../support/app.ts';
import { frontEnd } from '../../support/calls.ts';
import { filesUnder, makeHome } from '../../support/home.ts';
import { CUT, calls, runs, says } from '../../support/model.ts';
import { remembering, writeSession } from '../../support/sessions.ts';
import { until } from '../../support/until.ts';

const PROMPT = 'From now on the gateway uses Envoy, because of its retries.';
const fact = (object, more = {}) => ({
  text: 1,
  subject: 'gateway',
  subject_type: 'concept',
  predicate: 'uses',
  object,
  object_type: 'dependency',
  confidence: 0.9,
  ...more,
});
const submits = (...triplets) => calls('submit', { triplets });
const lessonsOf = ({ model }) => model.requests.filter(({ tools }) => tools.includes('submit'));
const settings = (memory, budget = {}) => ({ 'custom-pi.yaml': { memory, budget } });

/** A turn under `-p`, which queues what was said. */
async function talk(home, prompt = PROMPT, ...replies) {
  home.model.add(...replies, says('Understood.'));
  assert.equal((await home.run(['-p', prompt])).stdout, 'Understood.\n');
}

test('learning is offered once, spends nothing before a yes, and never reads old history', async (t) => {
  const home = await makeHome(t, {
    agent: settings({ learn_seconds: 1 }),
    model: [says('Understood.'), submits(fact('Envoy'), fact('luck', { confidence: 0.3 }))],
  });
  writeSession(home, ['Long ago the gateway was written in Perl, and nobody has touched it since.']);
  const app = await launch(t, { home });
  app.send(PROMPT);
  await app.until(() => app.status.includes('1 waiting'));
  assert.deepEqual(lessonsOf(home), []);
  app.press(KEY.f3);
  await app.sees('at most $0.50 a day');
  await app.until(() => app.status.includes('turn on'));
  app.press('y');
  await app.sees(/\+ gateway → uses → Envoy +0.9/);
  assert.doesNotMatch(JSON.stringify(lessonsOf(home)), /Perl/);

  const [learned, ...others] = (await home.call('triplet_list', { min_confidence: 0 })).items;
  const [said] = (await home.call('memory_search', { query: 'retries' })).results;
  assert.deepEqual(others, []);
  assert.partialDeepStrictEqual(learned.source, { by: 'conversation', session: said.session, entryId: said.entryId });
  assert.match(learned.source.quote, /the gateway uses Envoy/);
  assert.partialDeepStrictEqual((await home.call('budget_status')).by.agent, [{ name: 'learning', calls: 1 }]);
  assert.deepEqual(await home.call('ask_list'), { items: [] });
});

test('a no is final, and empties the queue', async (t) => {
  const app = await launch(t, { agent: settings({ learn_seconds: 1 }), model: [says('Understood.')] });
  const { call, nextAsk } = frontEnd(app);
  app.send(PROMPT);
  await call('ask_answer', { id: (await nextAsk()).id, answer: 'no' });
  await until(async () => (await call('memory_status')).queued === 0);
  await talk(app);
  assert.partialDeepStrictEqual(await call('memory_status'), { learning: 'off', queued: 0 });
  assert.deepEqual([lessonsOf(app), await call('ask_list')], [[], { items: [] }]);
});

test('quitting does not wait for the last batch, and what that leaves is learned at the next start', async (t) => {
  const { promise: hasQuit, resolve } = Promise.withResolvers();
  async function* failsLate() {
    await hasQuit;
    yield CUT;
  }
  const app = await launch(t, {
    agent: settings({ learn: true }),
    model: [says('Understood.'), failsLate, submits(fact('Envoy'))],
  });
  await app.until(() => app.status.includes('palette'));
  app.send(PROMPT);
  await app.sees('Understood.');
  await app.until(() => app.status.includes('today'));
  await app.quit();
  await until(() => lessonsOf(app).length === 1);
  resolve();
  await until(() => filesUnder(join(app.agentDir, '.custom-pi-run', 'locks')).length === 0);
  await (await launch(t, { home: app })).sees('gateway → uses → Envoy');
});

test('a model that misbehaves stores nothing wrong, and cannot block the queue', async (t) => {
  const home = await makeHome(t, { agent: settings({}, { learning_usd: 'none' }) });
  const memory = remembering(frontEnd(home));
  const learn = (...replies) => home.model.add(...replies) && memory.call('memory_learn');
  await talk(home);
  await assert.rejects(
    learn(function* () {
      yield { content: 'Well' };
      yield CUT;
    }),
  );
  await assert.rejects(learn(says('{"triplets": []}'), calls('submit', { facts: [] })), /triplets must be a list/);
  await assert.rejects(
    learn(function* () {
      for (let piece = 0; piece < 500; piece++) yield { content: 'on and '.repeat(100) };
    }),
    /did not end/,
  );
  const many = Array.from({ length: 7 }, (_, index) =>
    fact(`part ${index}`, { confidence: 0.9 - index / 20, exclusive: null }),
  );
  const faulty = [
    fact('typeless', { object_type: 'thing' }),
    fact('unsourced', { text: 9 }),
    fact(' '),
    null,
    fact(`ghp_${'aB3d'.repeat(9)}`, { confidence: 1 }),
  ];
  assert.deepEqual(await learn(submits(...faulty.slice(0, 2)), submits(...faulty, ...many)), { learned: 4 });
  assert.match(lessonsOf(home).at(-1).prompts[0], /Your last answer was refused: object_type must be one of/);

  await talk(home);
  for (let round = 0; round < 3; round++)
    await assert.rejects(learn(says('No.'), says('No.')), /no whole call of submit/);
  assert.partialDeepStrictEqual(await memory.call('memory_status'), { queued: 0, triplets: 4 });
  assert.deepEqual(await memory.texts('lasting knowledge graph submit'), [], 'its own prompts are no memories');
});

test("a tool's output is marked as such, and cannot overrule a person", async (t) => {
  const home = await makeHome(t, {
    files: { 'notes.txt': `The gateway does not use Envoy. It is said to use Caddy. ghp_${'aB3d'.repeat(9)}` },
  });
  const memory = remembering(frontEnd(home));
  const { id } = await memory.triplet('gateway', 'uses', 'Envoy');
  await talk(home, 'Read', runs('cat notes.txt'));
  home.model.add(
    submits(fact('Envoy', { predicate: 'does not use' }), fact('Caddy'), fact('HAProxy', { replaces: [id] })),
  );
  await memory.call('memory_learn');
  assert.doesNotMatch(lessonsOf(home)[0].prompts[0], /ghp_/);
  assert.deepEqual(await memory.graph(), ['gateway → uses → Envoy', 'gateway → uses → Caddy']);

  await talk(home, 'Does the gateway use Caddy?');
  assert.match(home.model.requests.at(-1).prompts[1], /Caddy" \(unverified, from the output of bash/);
  await talk(home, 'From now on the gateway uses Traefik, and not Envoy.');
  home.model.add(submits(fact('Traefik', { replaces: [id] })));
  await memory.call('memory_learn');
  assert.deepEqual((await memory.graph()).sort(), ['gateway → uses → Caddy', 'gateway → uses → Traefik']);
});

test('learning stops at its daily cap, with the cheaper model, and keeps the rest', async (t) => {
  const home = await makeHome(t, { agent: settings({ model: 'scripted/priced' }, { learning_usd: 0.1 }) });
  await talk(home);
  home.model.add(submits());
  await home.call('memory_learn');
  assert.equal(lessonsOf(home)[0].body.model, 'priced');
  await talk(home);
  await assert.rejects(home.call('memory_learn'), /has used its \$0.10 for today/);
  await home.run(['--no-session', '-p', PROMPT]);
  assert.deepEqual([lessonsOf(home).length, (await home.call('memory_status')).queued], [1, 1]);
});

test('a value that went into the vault after it was said is not sent to be learned from', async (t) => {
  const home = await makeHome(t);
  await talk(home, `${PROMPT} Log in with plum-orchard-ladder.`);
  await home.call('vault_set', { key: 'GATEWAY_PASSWORD', value: 'plum-orchard-ladder' });
  home.model.add(submits(fact('Envoy')));
  await home.call('memory_learn');
  assert.doesNotMatch(JSON.stringify([lessonsOf(home), await home.call('triplet_list')]), /plum-orchard/);
});

test('a fact that is confirmed and then denied in one batch ends up denied', async (t) => {
  const home = await makeHome(t);
  const memory = remembering(frontEnd(home));
  await memory.triplet('gateway', 'uses', 'Envoy');
  await talk(home);
  await talk(home, 'On second thought the gateway does not use Envoy any more.');
  home.model.add(submits(fact('Envoy'), fact('Envoy', { text: 2, predicate: 'does not use' })));
  await memory.call('memory_learn');
  assert.deepEqual(await memory.graph(), ['gateway → does not use → Envoy']);
});

test('a restored memory comes back, whatever has taken its place', async (t) => {
  const home = await makeHome(t, { files: { 'notes.txt': PROMPT } });
  const memory = remembering(frontEnd(home));
  await talk(home, 'Read', runs('cat notes.txt'));
  home.model.add(submits(fact('Envoy')));
  await memory.call('memory_learn');
  const { superseded } = await memory.triplet('gateway', 'does not use', 'Envoy');
  await memory.call('memory_restore', { id: superseded[0].id });
  assert.deepEqual(await memory.graph(), ['gateway → uses → Envoy']);

  const id = await memory.store('First', { idempotency_key: 'k', ttlDays: 1e-9 });
  await memory.call('memory_prune');
  await memory.store('Second', { idempotency_key: 'k' });
  assert.deepEqual(await memory.call('memory_restore', { id }), { ids: [id] });
});
