import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as fc from 'fast-check';
import { bundled } from '../../support/bundled.ts';
import { cutAt, SEEDED, styledLine } from '../../support/generators.ts';
import { emulator, feed, rowsOf } from '../../support/screen.ts';

const { Transcript, visibleLines, plainText, fit, wrapLine, visibleWidth, parseLine, lineOf } = await bundled(
  ...['transcript', 'escapes', 'cells'].map((name) => `src/engine/text/${name}.ts`),
  'src/engine/pi/width.ts',
);

const moves = [
  '\n',
  '\n',
  '\r\n',
  '\r',
  '\b',
  '\t',
  '\x1b[K',
  '\x1b[2K',
  '\x1b[A',
  '\x1b[2A',
  '\x1b[B',
  '\x1b[3C',
  '\x1b[2D',
  '\x1b[G',
  '\x1b[5G',
  '\x1b[J',
  '\x1b[F',
];
const ignored = ['\x1b[?25l', '\x1b]0;title\x07', '\x07', '\x1b[31m', '\x1b[0m'];
const output = fc.array(fc.constantFrom('one', 'a longer piece', ' ', '42%', '漢字', ...moves, ...ignored), {
  maxLength: 25,
  size: 'max',
});
const withoutBlankEnd = (lines) =>
  lines
    .map((line) => line.trimEnd())
    .join('\n')
    .trimEnd();

test('output, cut anywhere, leaves the lines that a terminal shows', async () => {
  const property = fc.asyncProperty(output, fc.array(fc.nat()), async (parts, places) => {
    const transcript = new Transcript();
    for (const part of cutAt(parts.join(''), places)) transcript.write(part);
    const screen = emulator(500, 60, { convertEol: true });
    await feed(screen, parts.join(''));
    assert.equal(withoutBlankEnd(transcript.lines.map(plainText)), withoutBlankEnd(rowsOf(screen)));
  });
  await fc.assert(property, { ...SEEDED, numRuns: 400 });
});

test("clearing the screen keeps a watcher's earlier runs", () => {
  assert.deepEqual(visibleLines('run 1\n\x1b[2J\x1b[3J\x1b[Hrun 2\n\x1bcrun 3'), ['run 1', 'run 2', 'run 3']);
});

test('colour carries over lines, and memory stays bounded', () => {
  const transcript = new Transcript(200);
  transcript.write(`${'filler\n'.repeat(1000)}\x1b[999999999B\x1b[999999999C\r\x1b[31mred\nstill red`);
  assert.deepEqual(transcript.lines.slice(-2), ['\x1b[31mred\x1b[0m', '\x1b[31mstill red\x1b[0m']);
  assert.equal(transcript.lines.length, 200);
  assert.ok(transcript.forgotten < 1000);
});

test('fitting gives exactly the width, and wrapping loses nothing', async () => {
  const property = fc.property(styledLine, fc.integer({ min: 2, max: 30 }), (line, width) => {
    assert.equal(visibleWidth(fit(line, width)), width);
    const rows = wrapLine(line, width);
    assert.ok(rows.every((row) => visibleWidth(row) <= width));
    assert.equal(rows.map(plainText).join(''), plainText(line));
    assert.deepEqual(parseLine(lineOf(parseLine(line))), parseLine(line));
  });
  await fc.assert(property, SEEDED);
});

test('any text at all comes out free of controls', async () => {
  const text = fc.string({
    unit: fc.oneof(fc.constantFrom(...'\x1b[];?_P\\\x07\x9b\r0m8'), fc.string({ unit: 'binary', maxLength: 1 })),
    size: 'medium',
  });
  const property = fc.property(text, (hostile) => {
    assert.doesNotMatch(plainText(hostile) + visibleLines(hostile).join(''), /[\x00-\x08\x0b-\x1f\x7f-\x9f]/);
  });
  await fc.assert(property, SEEDED);
});
