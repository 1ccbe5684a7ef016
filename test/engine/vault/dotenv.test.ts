import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as fc from 'fast-check';
import { parseDotenv } from '../../../src/engine/vault/dotenv.ts';
import { SEEDED } from '../../support/generators.ts';

test('a .env file is read as people write it', () => {
  const cases = {
    'A=1': '1',
    '  export A = spaced out  ': 'spaced out',
    'A=pass#word': 'pass#word',
    'A=#fff': '#fff',
    'A=value # a comment': 'value',
    'A= # only a comment': '',
    'A="has # inside" # not this': 'has # inside',
    "A='$not\\nescaped'": '$not\\nescaped',
    'A="one\\ntwo \\"quoted\\" C:\\dir"': 'one\ntwo "quoted" C:\\dir',
    'A="one\r\ntwo"\r\n': 'one\ntwo',
    'A=https://x/?a=b&c==': 'https://x/?a=b&c==',
    "A=it's": "it's",
    'A: yaml style': 'yaml style',
    '# A=old\n\nA=1\nA=2': '2',
  };
  for (const [text, value] of Object.entries(cases)) assert.deepEqual([...parseDotenv(text)], [['A', value]], text);
});

test('earlier values are expanded, except in single quotes', () => {
  const earlier = ['$', '{A}'].join('');
  const values = parseDotenv(`A=1\nB=x${earlier}\nC="${earlier}"\nD='${earlier}'\nE="\\${earlier}"`);
  assert.deepEqual([...values.values()], ['1', 'x1', '1', earlier, earlier]);
});

test('a line that cannot be read is named, and never quoted', () => {
  for (const text of ['hunter2', 'B="hunter2', 'B="hunter2"x', '1B=hunter2', '=hunter2']) {
    assert.throws(
      () => parseDotenv(`A=1\n\n${text}\n`),
      ({ message }) => /^line 3 /.test(message) && !message.includes('hunter2'),
    );
  }
});

test('any quoted value comes back as it was, and any text gives values or a line number', async () => {
  const unit = fc.constantFrom(...'aZ1 \t\n#=$"\'`\\:é\u2028');
  await fc.assert(
    fc.property(fc.string({ unit }), (text) => {
      assert.equal(parseDotenv(`A="${text.replace(/["\\]/g, '\\$&')}"\nB=1`).get('A'), text);
      try {
        parseDotenv(`A=${text}`);
      } catch ({ message }) {
        assert.match(message, /^line \d+ /);
      }
    }),
    { ...SEEDED, numRuns: 2000 },
  );
});
