import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as fc from 'fast-check';
import { lazyEmojiPattern } from '../../../src/engine/pi/lazy.ts';
import { LineSplitter } from '../../../src/engine/text/line-splitter.ts';
import { bundled } from '../../support/bundled.ts';
import { cutAt, SEEDED } from '../../support/generators.ts';

const { GrowingMarkdown, Markdown, initTheme, getMarkdownTheme, plainText } = await bundled(
  'src/engine/pi/growing-markdown.ts',
  'src/engine/text/escapes.ts',
  '@earendil-works/pi-tui',
  '@pi/modes/interactive/theme/theme.js',
);
initTheme('dark');

const piece = fc.constantFrom(
  ...[
    '# Title',
    'Plain *words* and `code`, long enough to wrap over the edge of a row.',
    'Under\n===',
    '---',
    '> quote',
    '>',
  ],
  ...['- item', '  - nested', '1. one', '2', '10) ten', '    indented', '  lazy', '\ttabbed', '* star', '+'],
  ...['```ts', '```', '~~~', 'const a = `x', 'y`; /* open', 'close */', '| a | b |', '|---|---|'],
  ...[
    '[ref]',
    '[ref]: https://example.com',
    '<!-- note',
    '-->',
    '<div>',
    '</div>',
    '<a href="x">',
    '</a>',
    '<pre>',
    'www.example.com',
  ],
  ...['$$', 'x^2', '\\[', '\\]', '漢字 🚀', 'line\r'],
);
const document = fc
  .array(fc.tuple(piece, fc.constantFrom('\n', '\n\n', '\n\n', '\n\n\n', '\n \n')), { maxLength: 14, size: 'max' })
  .map((parts) => parts.flat().join(''));

test('Markdown drawn as it grows has the same rows as Markdown drawn at once', async () => {
  const theme = getMarkdownTheme();
  // Code that is still open is coloured from its last sure line, which the next test covers.
  const uncoloured = { ...theme, highlightCode: (code) => code.split('\n') };
  const property = fc.property(document, fc.array(fc.nat(), { maxLength: 40, size: 'max' }), (text, places) => {
    const growing = new GrowingMarkdown('', 1, 0, uncoloured);
    let soFar = '';
    for (const part of cutAt(text, places)) {
      soFar += part;
      growing.setText(soFar.trim());
      assert.deepEqual(growing.render(40), new Markdown(soFar.trim(), 1, 0, uncoloured).render(40));
    }
    assert.deepEqual(growing.render(25), new Markdown(text.trim(), 1, 0, uncoloured).render(25));
  });
  await fc.assert(property, { ...SEEDED, numRuns: 1500 });
});

test('growing code keeps its text and the colour of open comments, and ends up coloured as by Pi', () => {
  const theme = getMarkdownTheme();
  const code = 'const a = 1;\n/* one\n\nconst two\n*/\nconst b = `x\nreturn a\n`;\nfunction f(\n  x,\n) {}\n'.repeat(3);
  const text = `Intro\n\n\`\`\`js\n${code}\`\`\``;
  const growing = new GrowingMarkdown('', 0, 0, theme);
  for (let length = 1; length <= text.length; length++) {
    growing.setText(text.slice(0, length).trim());
    const [ours, theirs] = [growing, new Markdown(text.slice(0, length).trim(), 0, 0, theme)].map((one) =>
      one.render(60),
    );
    assert.deepEqual(ours.map(plainText), theirs.map(plainText));
    const inComment = (rows) => rows.filter((row) => plainText(row).includes('const two'));
    assert.deepEqual(inComment(ours), inComment(theirs));
  }
  assert.deepEqual(growing.render(60), new Markdown(text, 0, 0, theme).render(60));
});

test('the work for a frame does not grow with what is already settled', () => {
  let coloured = 0;
  const highlightCode = (code) => {
    coloured += code.length;
    return code.split('\n');
  };
  const growing = new GrowingMarkdown('', 0, 0, { ...getMarkdownTheme(), highlightCode });
  let text = '```js\n';
  for (let line = 0; line < 500; line++) {
    text += `call(${line});\n`;
    growing.setText(text.trim());
    growing.render(60);
  }
  assert.ok(coloured < 3 * text.length, `${coloured} characters were coloured for ${text.length}`);
});

test('event lines are the same however the stream is cut', async () => {
  const stream = fc
    .array(fc.constantFrom('data: é', '漢', '🚀', '\n', '\r', '\r\n', ':'))
    .map((parts) => parts.join(''));
  const property = fc.property(stream, fc.array(fc.nat()), (text, places) => {
    const decoder = new LineSplitter();
    const lines = [
      ...cutAt(new TextEncoder().encode(text), places).flatMap((part) => decoder.decode(part)),
      ...decoder.flush(),
    ];
    const expected = text.split(/\r\n|\r|\n/);
    assert.deepEqual(lines, expected.at(-1) ? expected : expected.slice(0, -1));
  });
  await fc.assert(property, SEEDED);
});

test('the lazy emoji pattern agrees with the full one', () => {
  const singles = Array.from({ length: 0x10000 }, (_, code) => String.fromCharCode(code));
  const differing = [...singles, '🚀', '❤️', '👩‍💻', '🇫🇷', 'ab'].filter(
    (glyph) => lazyEmojiPattern.test(glyph) !== /^\p{RGI_Emoji}$/v.test(glyph),
  );
  assert.deepEqual(differing, []);
});
