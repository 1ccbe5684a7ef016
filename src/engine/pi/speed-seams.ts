import { AGENT, type Seam, TUI } from './seam.ts';

/** The seams that only make the stream and the start cheaper. */
export const SPEED_SEAMS: Seam[] = [
  {
    reason: 'Waking for every token is most of the cost of a stream. With no buffer, a paused socket stops reading.',
    test: 'a paced stream arrives whole, over TLS and through a proxy',
    file: `${AGENT}/core/http-dispatcher.js`,
    imports: { withPacing: 'pacing.ts' },
    edits: [
      { find: 'setGlobalDispatcher(dispatcher)', replace: 'setGlobalDispatcher(withPacing(dispatcher))' },
      {
        find: '        connect: {\n',
        replace: '        requestTls: { highWaterMark: 1 },\n        connect: {\n            highWaterMark: 1,\n',
      },
    ],
  },
  {
    reason: 'Each token would pass through the agent, the session, every extension and the interface by itself.',
    test: 'extensions get every token, in order',
    file: '@earendil-works/pi-ai/dist/utils/event-stream.js',
    imports: { DeltaJoiner: 'deltas.ts' },
    edits: [
      {
        find: '    #startedAt = Date.now();',
        replace: '    #joiner = new DeltaJoiner((event) => super.push(event));\n    #startedAt = Date.now();',
      },
      { find: '        super.push(event);\n', replace: '        this.#joiner.push(event);\n' },
      { find: '        super.end(result);', replace: '        this.#joiner.flush();\n        super.end(result);' },
    ],
  },
  {
    reason: "The OpenAI client's splitting of events is most of what a token costs.",
    test: 'event lines are the same however the stream is cut',
    file: 'openai/core/streaming.mjs',
    imports: { LineSplitter: '../text/line-splitter.ts' },
    edits: [
      {
        find: 'new SSEDecoder();\n    const lineDecoder = new LineDecoder();',
        replace: 'new SSEDecoder();\n    const lineDecoder = new LineSplitter();',
      },
      { find: 'of iterSSEChunks(source.iterator))', replace: 'of source.iterator)' },
    ],
  },
  {
    reason: 'Pi reads the whole of a streaming reply again for each frame.',
    test: 'Markdown drawn as it grows has the same rows as Markdown drawn at once',
    file: `${AGENT}/modes/interactive/components/assistant-message.js`,
    imports: { GrowingMarkdown: 'growing-markdown.ts' },
    edits: [
      { find: 'new Markdown(text, this.outputPad, 0,', replace: 'new GrowingMarkdown(text, this.outputPad, 0,' },
      {
        find: 'new Markdown(thinking, this.outputPad, 0,',
        replace: 'new GrowingMarkdown(thinking, this.outputPad, 0,',
      },
    ],
  },
  {
    reason: '`GrowingMarkdown` reads the blocks that Pi has just found.',
    test: 'Markdown drawn as it grows has the same rows as Markdown drawn at once',
    file: `${TUI}/components/markdown.js`,
    relies: ['this.cachedTokens = new WeakRef({ source: normalizedText, tokens });'],
  },
  {
    reason: 'Unicode tables are loaded at the start, whether or not any text needs them.',
    test: 'the lazy emoji pattern agrees with the full one',
    file: `${TUI}/utils.js`,
    imports: { lazySegmenter: 'lazy.ts', lazyEmojiPattern: 'lazy.ts' },
    edits: [
      { find: 'new Intl.Segmenter(undefined, { granularity: "grapheme" })', replace: 'lazySegmenter("grapheme")' },
      { find: 'new Intl.Segmenter(undefined, { granularity: "word" })', replace: 'lazySegmenter("word")' },
      { find: '/^\\p{RGI_Emoji}$/v', replace: 'lazyEmojiPattern' },
    ],
  },
  ...['core/model-config.js', 'core/keybindings.js', 'modes/interactive/theme/theme-schema.js'].map((file) => ({
    reason: 'A validator is compiled at every start, to check one small file.',
    test: "mistakes in Pi's own files are reported as Pi reports them",
    file: `${AGENT}/${file}`,
    imports: { Compile: 'validator.ts' },
    edits: [{ find: 'import { Compile } from "typebox/compile";', replace: '' }],
  })),
  {
    reason: 'A large schema is built at every start, and only a faulty models.json needs it.',
    test: "mistakes in Pi's own files are reported as Pi reports them",
    file: `${AGENT}/core/model-config.js`,
    edits: [
      { find: 'const ModelsConfigShapeSchema = Type', replace: 'const shapeSchema = () => Type' },
      { find: 'Compile(ModelsConfigShapeSchema)', replace: 'Compile(shapeSchema())' },
    ],
  },
  {
    reason: 'Pi runs `fd` and `rg` at every start, only to see that they are there.',
    test: 'fd and rg are found on the path',
    file: `${AGENT}/utils/tools-manager.js`,
    imports: { isOnPath: 'lazy.ts' },
    edits: [{ find: 'if (commandExists(systemBinaryName))', replace: 'if (isOnPath(systemBinaryName))' }],
  },
  {
    reason: 'Pi loads 190 grammars after every start, which holds up the first prompt and stays in memory.',
    test: 'code is coloured in common and in rare languages',
    file: `${AGENT}/utils/syntax-highlight.js`,
    imports: { grammars: 'grammars.ts', noteEnd: 'grammars.ts' },
    edits: [
      {
        find: 'for (const [name, language] of Object.entries(eagerLanguages)) {\n    hljs.registerLanguage(name, language);\n}',
        replace: 'const known = grammars(hljs, { ...eagerLanguages, css, markdown, xml });',
      },
      {
        // The common grammars embed these three, as in JSX and styled templates.
        find: 'const eagerLanguages = {',
        replace: `${['css', 'markdown', 'xml'].map((name) => `import ${name} from "highlight.js/lib/languages/${name}.js";`).join('')}const eagerLanguages = {`,
      },
      { find: '? hljs.highlight(code, {', replace: '? noteEnd(hljs.highlight(code, {' },
      { find: '        }).value\n', replace: '        })).value\n' },
      { find: 'setImmediate(() => {', replace: 'known.missed.then(() => {' },
      { find: 'return hljs.getLanguage(name) !== undefined;', replace: 'return known.has(name);' },
    ],
  },
];
