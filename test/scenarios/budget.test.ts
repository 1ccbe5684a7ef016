import assert from 'node:assert/strict';
import { test } from 'node:test';
import { KEY, launch } from '../support/app.ts';
import { frontEnd } from '../support/calls.ts';
import { makeHome } from '../support/home.ts';
import { CUT, calls, findsAndCalls, says } from '../support/model.ts';
import { until } from '../support/until.ts';

const PRICED = { defaultModel: 'priced' };
const looks = (times) => Array.from({ length: times }, () => calls('read', { path: 'a.txt' }));
const cents = (usd) => Math.round(usd * 100);

test('the user is told at 80%, work pauses at the cap and goes on, and /budget and the status line agree', async (t) => {
  const agent = { 'custom-pi.yaml': 'budget:\n  Session-USD: $0.50' };
  const app = await launch(t, { pi: PRICED, agent, files: { 'a.txt': 'a' }, model: [...looks(6), says('Through.')] });
  app.send('go');
  await app.sees('The session cap is 80% used: $0.40 of $0.50.');
  await app.until(() => /1 waiting · \$0\.50 today/.test(app.status));
  assert.equal(app.model.requests.length, 5);
  await app.answer('y');
  await app.sees('Through.');
  await app.until(() => app.status.includes('$0.70 today'));
  app.send('/budget');
  await app.sees(/Today +\$0\.70, 840 tokens, 7 calls[\s\S]*Session cap .*\$0\.70 of \$1\.00/);
  app.press(KEY.tab);
  await app.sees(/scripted\/priced .* 7 +840 +\$0\.70/);
});

test('a daily cap holds across processes, and with nobody to ask it stops without retrying', async (t) => {
  const agent = { 'custom-pi.yaml': 'budget:\n  daily_usd: 0.3' };
  const home = await makeHome(t, {
    pi: PRICED,
    agent,
    files: { 'a.txt': 'a' },
    model: [...looks(1), says('One.'), ...looks(9)],
  });
  assert.equal((await home.run(['-p', 'one'])).stdout, 'One.\n');
  const { code, stderr } = await home.run(['-p', 'two']);
  assert.equal(code, 1);
  assert.match(
    stderr,
    /Out of budget. The daily cap is reached: \$0\.30 of \$0\.30\. To go on, raise budget.daily_usd/,
  );
  assert.equal(home.model.requests.length, 3);

  const [first, second] = [frontEnd(home), frontEnd(home)];
  const lanes = [await first.start('a', []), await first.start('b', []), await second.start('c', [])];
  await until(
    async () => (await first.lane('agent-2')).state === 'waiting' && (await second.lane('agent-1')).state === 'waiting',
  );
  const { items } = await first.call('ask_list');
  assert.equal(items.length, 1);
  await first.call('ask_answer', { id: items[0].id, answer: 'once' });
  for (const lane of lanes) assert.equal((await lane.ended()).state, 'done');
  const { today, by, caps } = await first.call('budget_status');
  assert.deepEqual([cents(today.usd), by.run.length, by.session.length, cents(caps[0].limit)], [60, 3, 5, 60]);
});

test('a model with no price that never stops calling tools is capped by tokens', async (t) => {
  const home = await makeHome(t, {
    agent: { 'custom-pi.yaml': 'budget:\n  tokens_per_usd: 100' },
    files: { 'a.txt': 'a' },
  });
  const person = frontEnd(home);
  const lane = await person.start('loop', looks(100));
  const { id, why } = await person.nextAsk();
  assert.equal(why, 'The run cap is reached: 600 tokens of 500 tokens.');
  await person.call('ask_answer', { id, answer: 'deny' });
  const { state, output } = await lane.ended();
  assert.deepEqual([state, lane.requests.length], ['failed', 5]);
  assert.match(output, /The user chose to stop/);
});

test("every model call is in the ledger, an extension's and compaction's too", async (t) => {
  const extension = `
    import { complete } from '@earendil-works/pi-ai';
    export default (pi) => pi.registerCommand('side', { async handler(_, { model, modelRegistry, ui }) {
      const context = { messages: [{ role: 'user', content: 'aside', timestamp: 1 }] };
      await complete(model, context, { apiKey: 'unused' });
      await modelRegistry.streamSimple(model, context).result();
      ui.notify('Aside done.');
    } });`;
  const cut = function* () {
    yield { content: 'Half of an ans' };
    yield CUT;
  };
  const pi = { ...PRICED, compaction: { keepRecentTokens: 1 }, retry: { baseDelayMs: 1 } };
  const app = await launch(t, { pi, agent: { 'extensions/side.js': extension } });
  app.model.forTask('inner', says('Inner done.'));
  app.model.add(...findsAndCalls('subagent', { task: 'inner' }), says('One.'), cut, says('Two.'));
  app.send('one');
  await app.sees('One.');
  app.send('two');
  await app.sees('Two.');
  app.send('/side');
  await app.sees('Aside done.');
  app.send('/compact');
  await app.sees(/compacted/i);
  await app.quit();

  const { today, by } = await app.call('budget_status');
  assert.equal(today.calls, app.model.requests.length);
  assert.deepEqual(
    by.session.map(({ calls }) => calls),
    [today.calls],
  );
  assert.deepEqual(Object.fromEntries(by.agent.map(({ name, calls }) => [name, calls])), {
    Pi: today.calls - 3,
    background: 2,
    'agent-1': 1,
  });
});

test('going on in one project frees the agents that the same cap holds in another', async (t) => {
  const home = await makeHome(t, { pi: PRICED, agent: { 'custom-pi.yaml': 'budget:\n  daily_usd: 0' } });
  const [here, there] = [frontEnd(home), frontEnd(home, { cwd: home.tmp })];
  const lanes = [await here.start('a', []), await there.start('b', [])];
  await until(async () => (await here.call('ask_list')).items.length === 2);
  await here.call('ask_answer', { id: (await here.nextAsk()).id, answer: 'once' });
  for (const lane of lanes) assert.equal((await lane.ended()).state, 'done');
  assert.deepEqual((await here.call('ask_list')).items, []);
});
