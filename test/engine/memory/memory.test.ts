import assert from 'node:assert/strict';
import { appendFileSync, closeSync, openSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import * as fc from 'fast-check';
import { newRecord } from '../../../src/engine/memory/drafts.ts';
import { intentOf } from '../../../src/engine/memory/intent.ts';
import { partsOf, saidAt } from '../../../src/engine/memory/library/session-lines.ts';
import { likenessOf, verbOf } from '../../../src/engine/memory/statement.ts';
import { SEEDED } from '../../support/generators.ts';
import { scratch } from '../../support/home.ts';
import { entryLine } from '../../support/sessions.ts';

test('a session that is read as it grows gives each message once, wherever its writes are torn', async (t) => {
  const folder = scratch(t);
  let files = 0;
  const text = fc.string({ unit: 'grapheme', maxLength: 30 }).map((inner) => `<${inner}>`);
  await fc.assert(
    fc.property(fc.array(text), fc.array(fc.integer({ min: 1, max: 300 })), (texts, cuts) => {
      const path = join(folder, String(files++));
      const file = openSync(path, 'w+');
      let [rest, position] = [Buffer.from(texts.map((one) => entryLine('user', one)).join('')), 0];
      const read = [];
      for (const length of [...cuts, rest.length]) {
        appendFileSync(path, rest.subarray(0, length));
        rest = rest.subarray(length);
        for (let step = saidAt(file, position); step.next > position; step = saidAt(file, position)) {
          read.push(...step.said.map((said) => said.text));
          position = step.next;
        }
      }
      closeSync(file);
      assert.deepEqual(read, texts);
    }),
    SEEDED,
  );
});

test("a long message's parts are short and whole, and lose nothing", async () => {
  const piece = fc
    .tuple(fc.constantFrom('word ', '🚀', '\n\n', 'x', '。', '. '), fc.nat(900))
    .map(([unit, times]) => unit.repeat(times));
  await fc.assert(
    fc.property(fc.array(piece), (pieces) => {
      const parts = partsOf(pieces.join(''));
      assert.ok(parts.every((part) => part.length <= 1500 && part.isWellFormed()));
      assert.equal(parts.join('').replace(/\s/g, ''), pieces.join('').replace(/\s/g, ''));
    }),
    SEEDED,
  );
});

test('a predicate and its denial have one key and opposite polarities', () => {
  const denials = {
    uses: ['does not use', 'doesn’t use', 'no longer uses', 'never uses', 'does_not_use', 'doesNotUse'],
    'can run': ['cannot run', "can't run"],
    is: ["isn't", 'is not'],
    has: ["doesn't have"],
  };
  for (const [predicate, opposites] of Object.entries(denials)) {
    for (const opposite of opposites)
      assert.deepEqual(verbOf(opposite), { ...verbOf(predicate), polarity: 'negative' }, opposite);
    assert.equal(verbOf(predicate).polarity, 'positive');
  }
});

test('records that differ in a number, a sign, an order or a negation are not alike', () => {
  const likeness = (text) => likenessOf(newRecord({ text }, { project: '', source: { by: 'person' } }));
  const pairs = [
    'Use tabs|Never use tabs',
    'tabs over spaces|spaces over tabs',
    'n > 5|n < 5',
    'Set it to -1|Set it to 1',
    'Node 1.2|Node 12',
    'Write C|Write C++',
    'Run ls -r|Run ls -R',
    'Take plan A|Take plan',
    'No, deploy on Friday|No deploy on Friday',
    'Name files like foo_bar|Name files like foo-bar',
  ];
  for (const [one, other] of pairs.map((pair) => pair.split('|'))) assert.notEqual(likeness(one), likeness(other), one);
});

test('prompts are told apart by what they ask after', () => {
  const prompts = {
    system: [
      'Is the dev server still running?',
      'how much have we spent today?',
      'What is the CPU load?',
      'any agents running',
    ],
    conversational: ['What did we decide about caching?', 'You said earlier that it was slow', 'Do it like last time'],
    knowledge: [
      'Fix the server crash',
      'What does api.ts depend on?',
      'Add a status field to the process table',
      'Which port does the server use?',
    ],
  };
  for (const [intent, examples] of Object.entries(prompts))
    for (const prompt of examples) assert.equal(intentOf(prompt), intent, prompt);
});
