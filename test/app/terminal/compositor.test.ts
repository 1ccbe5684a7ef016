import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as fc from 'fast-check';
import { bundled } from '../../support/bundled.ts';
import { SEEDED, styledLine } from '../../support/generators.ts';
import { cellAt, emulator, feed, rowsOf } from '../../support/screen.ts';

const { Compositor } = await bundled('src/app/terminal/compositor/compositor.ts');

const [COLUMNS, ROWS] = [40, 12];
const size = { columns: COLUMNS, rows: ROWS };
const TRUE_COLOUR = { depth: 'truecolor' };

async function screenAfter(bytes, columns = COLUMNS, rows = ROWS) {
  const screen = emulator(columns, rows);
  await feed(screen, `\x1b[?1049h\x1b[?7l${bytes}`);
  return screen;
}

/** What a person sees in each cell: on a blank, only what shows on a blank. */
function picture(screen) {
  return Array.from({ length: screen.rows }, (_, y) =>
    Array.from({ length: screen.cols }, (_, x) => {
      const cell = cellAt(screen, x, y);
      if (cell.getWidth() === 0) return '';
      const glyph = cell.getChars() || ' ';
      const lines = [cell.isUnderline(), cell.isInverse(), cell.isStrikethrough()].map(Boolean);
      const ink =
        glyph === ' ' && !lines.includes(true) ? [] : [cell.getFgColor(), cell.isBold(), cell.isDim(), cell.isItalic()];
      return [glyph, cell.getBgColor(), ...lines, ...ink].join('|');
    }),
  );
}

const lines = (count) => fc.array(styledLine, { minLength: count, maxLength: count });
const row = fc.nat(ROWS - 2);
const overlay = fc.record({
  x: fc.nat(20),
  y: fc.nat(5),
  width: fc.integer({ min: 1, max: 25 }),
  height: fc.integer({ min: 1, max: 6 }),
  lines: lines(6),
});
const change = fc.oneof(
  fc.record({ scrollUp: fc.array(styledLine, { minLength: 1, maxLength: 4 }), above: fc.nat(3) }),
  fc.record({ scrollDown: fc.array(styledLine, { minLength: 1, maxLength: 4 }), above: fc.nat(3) }),
  fc.record({ mainRow: row, line: styledLine }),
  fc.record({ sideRow: row, line: styledLine }),
  fc.record({ append: row, line: styledLine }),
  fc.record({ overlay: fc.option(overlay), faded: fc.boolean() }),
  fc.record({ split: fc.integer({ min: 10, max: COLUMNS }) }),
);

function changed(state, step) {
  const { main, side } = state;
  const end = main.length - (step.above ?? 0);
  if (step.scrollUp)
    return { ...state, main: [...main.slice(step.scrollUp.length, end), ...step.scrollUp, ...main.slice(end)] };
  if (step.scrollDown)
    return { ...state, main: [...step.scrollDown, ...main.slice(0, end - step.scrollDown.length), ...main.slice(end)] };
  if ('mainRow' in step) return { ...state, main: main.with(step.mainRow, step.line) };
  if ('sideRow' in step) return { ...state, side: side.with(step.sideRow, step.line) };
  if ('append' in step) return { ...state, main: main.with(step.append, main[step.append] + step.line) };
  return { ...state, ...step };
}

function sceneOf({ main, side, split, overlay, faded }) {
  const height = ROWS - 1;
  const layers = [
    { x: 0, y: 0, width: split, height, lines: main, faded },
    { x: split, y: 0, width: COLUMNS - split, height, lines: side, faded },
    ...(overlay ? [overlay] : []),
    { x: 0, y: height, width: COLUMNS, height: 1, lines: ['status'] },
  ];
  return { size, layers };
}

test('after any run of updates, the screen equals a full repaint', async () => {
  const palettes = [TRUE_COLOUR, { depth: '256color', page: { fg: '38;5;250', bg: '48;5;17' } }, { depth: 'none' }];
  let scrolls = 0;
  const sparse = fc.oneof(lines(ROWS - 1), fc.constant(new Array(ROWS - 1).fill('│')));
  const property = fc.asyncProperty(
    fc.constantFrom(...palettes),
    lines(ROWS - 1),
    sparse,
    fc.array(change, { minLength: 4, maxLength: 14 }),
    async (palette, main, side, steps) => {
      const compositor = new Compositor(palette);
      let state = { main, side, split: 27 };
      const live = await screenAfter(`${'junk '.repeat(8)}${compositor.paint(sceneOf(state))}`);
      for (const step of steps) {
        state = changed(state, step);
        const bytes = compositor.paint(sceneOf(state));
        if (/\x1b\[\d+[ST]/.test(bytes)) scrolls += 1;
        await feed(live, bytes);
        assert.deepEqual(picture(live), picture(await screenAfter(new Compositor(palette).paint(sceneOf(state)))));
      }
    },
  );
  await fc.assert(property, { ...SEEDED, numRuns: 120 });
  assert.ok(scrolls > 30, `only ${scrolls} updates scrolled`);
});

test('a full repaint shows each line as a terminal itself would', async () => {
  const property = fc.asyncProperty(styledLine, async (line) => {
    const wide = { columns: 200, rows: 1 };
    const layers = [{ x: 0, y: 0, width: 200, height: 1, lines: [line] }];
    const painted = await screenAfter(new Compositor(TRUE_COLOUR).paint({ size: wide, layers }), 200, 1);
    assert.deepEqual(picture(painted), picture(await screenAfter(line, 200, 1)));
  });
  await fc.assert(property, SEEDED);
});

test('whatever a line holds, it draws nothing outside its layer and sends no other control', async () => {
  const hostile = fc.constantFrom(
    ...[
      '\x1b[2J',
      '\x1b[H',
      '\x1b[5;5H',
      '\r',
      '\n',
      '\b',
      '\x07',
      '\x1bc',
      '\x9b2J',
      '\x1b',
      '\x1b[',
      '\x1b]',
      '\x0e',
    ],
    ...[
      '\x1b]52;c;aGk=\x07',
      '\x1b]0;title\x1b\\',
      '\x1bPq\x1b\\',
      '\x1b_Ga=T;AAAA\x1b\\',
      '\x1b[?1049l',
      '\x1b[6n',
      '\u202e',
    ],
  );
  const property = fc.asyncProperty(fc.array(fc.oneof(hostile, styledLine)), async (parts) => {
    const layers = [{ x: 10, y: 4, width: 12, height: 1, lines: [parts.join(''), 'below'] }];
    const bytes = new Compositor(TRUE_COLOUR).paint({ size, layers });
    assert.doesNotMatch(bytes.replace(/\x1b\[([\d;]*[mHKXC]|\?25l)/g, ''), /[\x00-\x1f\x7f-\x9f\u202e]/);
    const screen = await screenAfter(bytes);
    const outside = rowsOf(screen).map((text, y) => {
      const line = screen.buffer.active.getLine(y);
      return y === 4 ? line.translateToString(true, 0, 10) + line.translateToString(true, 22) : text;
    });
    assert.equal(outside.join('').trim(), '');
  });
  await fc.assert(property, SEEDED);
});

test('an unchanged scene writes nothing, and a typed key only itself', () => {
  const compositor = new Compositor(TRUE_COLOUR);
  const scene = (text) => ({ size, layers: [{ x: 0, y: 0, width: COLUMNS, height: ROWS, lines: ['', text] }] });
  compositor.paint(scene('> hell'));
  assert.equal(compositor.paint(scene('> hell')), '');
  assert.equal(compositor.paint(scene('> hello')), '\x1b[2;7Ho');
});

test('an overlay that cuts a wide glyph blanks its other half', async () => {
  const layers = [
    { x: 0, y: 0, width: 8, height: 1, lines: ['漢字漢字'] },
    { x: 3, y: 0, width: 2, height: 1, lines: ['ab'] },
  ];
  const screen = await screenAfter(new Compositor(TRUE_COLOUR).paint({ size, layers }));
  assert.equal(rowsOf(screen)[0], '漢 ab 字');
});
