import assert from 'node:assert/strict';
import { test } from 'node:test';
import Database from 'better-sqlite3';
import * as fc from 'fast-check';
import { periodIn } from '../../../src/engine/search/periods.ts';
import { tally } from '../../../src/engine/search/postings.ts';
import { parseQuery } from '../../../src/engine/search/query.ts';
import { rank } from '../../../src/engine/search/rank.ts';
import { Shelf } from '../../../src/engine/search/shelf.ts';
import { MIGRATIONS } from '../../../src/engine/store/migrations.ts';
import { Statements } from '../../../src/engine/store/statements.ts';
import { SEEDED } from '../../support/generators.ts';

const sql = new Statements(new Database(':memory:').exec(MIGRATIONS.join(';')));
let shelves = 0;

/** Shelves the texts, and gives a search of them. */
function shelved(texts, budget = 10_000) {
  const [shelf, first] = [new Shelf(sql, 'chat_terms', `${++shelves}c`), shelves * 100_000];
  sql.writing(() => shelf.add(texts.map((text, index) => ({ id: first + index, prepared: shelf.prepare(text) }))));
  const source = { shelf, load: (ids) => ids.map((id) => ({ id, text: texts[id - first], at: 0 })) };
  return (query) =>
    rank(parseQuery(query), [source], { read: 60, budget, completes: true }).map(({ item }) => item.text);
}

test('a text is found by any piece of it that has a term, in any script', async () => {
  const signs = fc.string({ unit: fc.constantFrom(...`aB3_-+#./:'"*()^\\é备份猫がキー🚀`), minLength: 1 });
  const piece = fc.oneof(
    signs,
    fc.string({ unit: 'binary', minLength: 1 }),
    fc.string({ unit: 'grapheme', minLength: 1 }),
  );
  await fc.assert(
    fc.property(fc.array(piece, { minLength: 1, maxLength: 6 }), (pieces) => {
      const text = pieces.join(' ');
      const search = shelved([text]);
      for (const query of pieces) assert.deepEqual(search(query), parseQuery(query).terms.length ? [text] : []);
    }),
    SEEDED,
  );
});

test('a word inside a Chinese or Japanese sentence is found', async () => {
  const sentence = fc.string({
    unit: fc.constantFrom(...'部署前先备份数据库のをしたデータ'),
    minLength: 1,
    maxLength: 20,
  });
  await fc.assert(
    fc.property(sentence, sentence, sentence, (before, word, after) => {
      assert.equal(shelved([`${before}${word}${after}`])(word).length, 1);
    }),
    SEEDED,
  );
});

test('the one text with all of some common words is found, however little of the index may be read', () => {
  const words = ['alpha', 'beta', 'gamma'];
  const texts = [
    words.join(' '),
    ...Array.from({ length: 9000 }, (_, index) => words.toSpliced(index % 3, 1).join(' ')),
  ];
  assert.equal(shelved(texts, 100)('gamma beta alpha')[0], 'alpha beta gamma');
});

test('a tally sums the weights of the lists that have each id', async () => {
  const list = fc.record({
    ids: fc.uniqueArray(fc.nat(40)).map((ids) => ids.sort((a, b) => a - b)),
    weight: fc.nat(9),
  });
  await fc.assert(
    fc.property(fc.array(list), (lists) => {
      const { ids, scores } = tally(lists);
      assert.deepEqual(
        [...ids],
        [...new Set(lists.flatMap((one) => one.ids))].sort((a, b) => a - b),
      );
      assert.deepEqual(
        [...scores],
        [...ids].map((id) => lists.reduce((sum, one) => sum + (one.ids.includes(id) ? one.weight : 0), 0)),
      );
    }),
    SEEDED,
  );
});

test('times are read as people write them', () => {
  const days = (query) => {
    const period = periodIn(query, new Date(2026, 5, 17, 15));
    return period && [period.from, period.to].map((time) => new Date(time).toLocaleDateString('sv')).join(' ');
  };
  for (const query of ['on 3 May', 'May 3rd, 2026', 'the 3rd of may', '2026-05-03'])
    assert.equal(days(query), '2026-05-03 2026-05-04');
  assert.equal(days('in December'), '2025-12-01 2026-01-01');
  assert.equal(days('in 2024'), '2024-01-01 2025-01-01');
  assert.equal(days('Yesterday'), '2026-06-16 2026-06-17');
  assert.equal(days('3 days ago'), '2026-06-14 2026-06-15');
  assert.equal(days('it may fail on port 2024'), undefined);
});
