import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import * as fc from 'fast-check';
import { OutputLog } from '../../../src/engine/processes/output-log.ts';
import { cutAt, SEEDED } from '../../support/generators.ts';
import { scratch } from '../../support/home.ts';

const MiB = 1024 * 1024;
const run = fc.tuple(
  fc.constantFrom('y\n', 'a line of text\n', '€', '🚀\n', '\x8a\x0b'),
  fc.constantFrom(1, 3, 1000, 300_000),
);

test('however output is cut, the file has all of it, memory its end, and the counts are right', async (t) => {
  const folder = scratch(t);
  let number = 0;
  const property = fc.property(fc.array(run, { maxLength: 5 }), fc.array(fc.nat()), (runs, places) => {
    const text = runs.map(([unit, times]) => unit.repeat(times)).join('');
    const bytes = Buffer.from(text);
    const log = new OutputLog(join(folder, `${number++}`), 64 * MiB);
    for (const part of cutAt(bytes, places)) log.append(part);
    log.end();
    const lines = text.split('\n');
    assert.equal(log.lineCount, lines.length - (lines.at(-1) ? 0 : 1));
    assert.equal(log.lastLineBytes, Buffer.byteLength(lines.at(-1)));
    const tail = log.read(0);
    assert.ok(text.endsWith(tail.text) && tail.from <= Math.max(0, bytes.length - 2 * MiB + 3));
    assert.ok(readFileSync(log.spill().path).equals(bytes));
  });
  await fc.assert(property, { ...SEEDED, numRuns: 40 });
});

test('a reader that resumes from its cursor gets each character once, and whole', async (t) => {
  const path = join(scratch(t), 'log');
  const property = fc.property(fc.string({ unit: 'grapheme' }), fc.array(fc.nat()), (text, places) => {
    const log = new OutputLog(path, MiB);
    let [cursor, read] = [0, ''];
    for (const part of cutAt(Buffer.from(text), places)) {
      log.append(part);
      const update = log.read(cursor);
      [cursor, read] = [update.to, read + update.text];
    }
    assert.equal(read, text);
  });
  await fc.assert(property, SEEDED);
});

test('a log that cannot be written says why, and keeps its end', (t) => {
  const log = new OutputLog(join(scratch(t), 'missing', 'log'), MiB);
  log.append(Buffer.from(`${'x'.repeat(3 * MiB)}end`));
  assert.match(log.spill().error, /ENOENT/);
  assert.equal(log.read(log.size - 3).text, 'end');
});
