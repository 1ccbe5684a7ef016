import { GUARD_SEAMS } from './guard-seams.ts';
import { AGENT, type Seam, TUI } from './seam.ts';
import { SPEED_SEAMS } from './speed-seams.ts';

/** Every reach into Pi's insides. */
export const SEAMS: Seam[] = [
  ...GUARD_SEAMS,
  {
    reason: "Pi's `main` takes no terminal, and using it keeps all of its flags, subcommands and prompts.",
    test: 'Pi runs in a pane, with its commands',
    file: `${AGENT}/main.js`,
    imports: { CockpitMode: 'mode.ts' },
    edits: [{ find: 'new InteractiveMode(', replace: 'new CockpitMode(' }],
  },
  {
    reason: "The resume hint must name this program. Pi's update notice would offer a Pi that cannot be used.",
    test: 'the resume hint reopens the session in the cockpit',
    file: `${AGENT}/modes/interactive/interactive-mode.js`,
    edits: [
      { find: 'const args = [APP_NAME];', replace: 'const args = ["custom-pi"];' },
      { find: 'checkForNewPiVersion(this.version)', replace: 'Promise.resolve()' },
    ],
    relies: [
      'get session() {',
      'this.ui = ',
      'this.editor = ',
      'this.defaultEditor = ',
      'this.keybindings = ',
      'this.themeController = ',
      'this.handleStartupSubmit(text)',
      'await this.bindCurrentSessionExtensions()',
      'this.setupAutocompleteProvider()',
      'this.setupExtensionShortcuts(runner)',
      'this.getMarkdownTransformers()',
      'this.getChangelogForDisplay()',
      'async shutdown(options) {',
      '    showStatus(message) {',
    ],
  },
  {
    reason: 'The palette can fork while there is a draft, which the forked message would replace.',
    test: 'a command from the palette leaves the draft, its caret and its pastes',
    file: `${AGENT}/modes/interactive/interactive-mode.js`,
    edits: [
      {
        find: 'this.editor.setText(result.selectedText ?? "");\n                    this.showStatus("Forked to new session");\n                }\n                catch',
        replace: 'this.prependToDraft(result.selectedText ?? ""); this.showStatus("Forked to new session"); } catch',
      },
    ],
    relies: ['this.settingsManager.setTuiMode(mode)'],
  },
  {
    reason: "Rows are taken from the renderer, not parsed out of what it writes, which a reply's text could imitate.",
    test: 'Pi runs in a pane, with its commands',
    file: `${AGENT}/modes/interactive/tui-renderer.js`,
    imports: { PaneRenderer: 'screen.ts' },
    edits: [{ find: 'new TuiAltScreen(', replace: 'new PaneRenderer(' }],
  },
  {
    reason: "`PaneRenderer` takes the frame's rows and cursor before Pi would write them.",
    test: 'the terminal cursor follows the caret',
    file: `${TUI}/tui-alt-screen.js`,
    edits: [
      {
        find: 'const cursorPos = this.extractCursorPosition(screen, height);',
        replace:
          'const cursorPos = this.extractCursorPosition(screen, height); if (this.showFrame) return this.showFrame(screen, cursorPos, nextLayout);',
      },
    ],
    relies: [
      'beforeTerminalStart() {',
      'beforeTerminalStop(_options) {',
      'doRender() {',
      'resetRenderState() {',
      'this.previousScreen = screen;',
      'this.currentLayout = nextLayout;',
      'this.contentChanged ? undefined : this.currentLayout?.renderCache',
      '{ENTER_ALT_SCREEN}$',
    ],
  },
  {
    reason: 'The transcript at exit and suspend, and regular mode, are written past the compositor.',
    test: 'escape sequences in a reply or a tool call never reach the terminal',
    file: `${TUI}/tui.js`,
    imports: { safeLine: 'safe-line.ts' },
    edits: [
      {
        find: 'return normalizeTerminalOutput(line.includes(CURSOR_MARKER) ? line.replaceAll(CURSOR_MARKER, "") : line);',
        replace: 'return safeLine(normalizeTerminalOutput(line), this.terminal.columns);',
      },
      {
        find: 'if (!isImageLine(line))\n                lines[i] = this.prepareTextLine',
        replace: 'lines[i] = this.prepareTextLine',
      },
    ],
    relies: ['this.getRenderInterval()', 'this.renderRequested = ', 'this.viewChangeRequested = '],
  },
  {
    reason: 'Pi passes a line on untouched if it looks like an image, which any text can.',
    test: 'escape sequences in a reply or a tool call never reach the terminal',
    file: `${TUI}/tui-main-screen.js`,
    edits: [
      {
        find: 'kittyRows.add(row);\n        return line;',
        replace: 'kittyRows.add(row);\n        return this.prepareTextLine(line);',
      },
    ],
  },
  {
    reason: "Pi's start-up prompts open terminals of their own, and must find the real one as the shell left it.",
    test: 'the trust prompt gets the screen, and not the keys typed before it',
    file: `${AGENT}/cli/startup-ui.js`,
    imports: { host: 'host.ts' },
    edits: [
      { find: 'const ui = new TuiMainScreen(', replace: 'host().early?.release(); const ui = new TuiMainScreen(' },
    ],
  },
  {
    reason: '`PaneTerminal` resets the raw mode that Pi restores, and replays early keys through stdin.',
    test: 'keys and Enter typed during start-up are honoured',
    file: `${TUI}/terminal.js`,
    relies: ['process.stdin.setRawMode(this.wasRaw)', 'process.stdin.on("data", this.stdinDataHandler)'],
  },
  {
    reason: "Pi's `main` gives no say over resources: themes, name clashes, and when trust is settled.",
    test: "the user's own tools, commands, templates and skills take the product's names",
    file: `${AGENT}/core/agent-session-services.js`,
    imports: { ProductResourceLoader: 'resources.ts' },
    edits: [{ find: 'new DefaultResourceLoader(', replace: 'new ProductResourceLoader(' }],
  },
  {
    reason: "The product's project files must raise Pi's trust question, and a worktree inherits the answer.",
    test: "a project's settings do nothing until it is trusted",
    file: `${AGENT}/core/trust-manager.js`,
    imports: { PROJECT_FILES: '../paths.ts', inheritedTrust: '../worktree.ts' },
    edits: [
      { find: '    "APPEND_SYSTEM.md",\n', replace: '    "APPEND_SYSTEM.md",\n    ...PROJECT_FILES,\n' },
      {
        find: 'return findNearestTrustEntry(data, cwd);',
        replace: 'return inheritedTrust(cwd, (folder) => findNearestTrustEntry(data, folder));',
      },
    ],
  },
  {
    reason: 'Pi is pinned and built in, so `update` must not replace it.',
    test: '`update` leaves the pinned Pi alone',
    file: `${AGENT}/package-manager-cli.js`,
    edits: [
      {
        find: 'if (updateTargetIncludesSelf(target)) {',
        replace:
          'if (updateTargetIncludesSelf(target)) { console.log("Pi " + VERSION + " is built into custom-pi and was left as it is. For a newer Pi, upgrade custom-pi."); return true;',
      },
    ],
  },
  {
    reason: "What a command leaves running must be tracked, and Pi's own reading of a flood is slow and has no cap.",
    test: "the bash tool's results are the same as Pi's",
    file: `${AGENT}/core/tools/bash.js`,
    imports: { supervisedBash: 'bash.ts', bashOutput: 'bash.ts' },
    edits: [
      { find: '?? createLocalBashOperations({', replace: '?? supervisedBash({' },
      {
        find: 'new OutputAccumulator({ tempFilePrefix: config.tempFilePrefix })',
        replace: 'bashOutput(config, options?.operations)',
      },
      { find: 'env: spawnContext.env,', replace: 'env: spawnContext.env, calledBy: ctx?.sessionManager,' },
    ],
    relies: [
      'err.message === "aborted"',
      'err.message.startsWith("timeout:")',
      'STRUCTURED_OUTPUT_MAX_BYTES = 1024 * 1024',
    ],
  },
  ...SPEED_SEAMS,
];
