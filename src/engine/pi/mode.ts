import type { AgentSession, AgentSessionRuntime, MarkdownTransformer } from '@earendil-works/pi-coding-agent';
import type { Component, EditorComponent, KeybindingsManager, TUI } from '@earendil-works/pi-tui';
import { InteractiveMode, type InteractiveModeOptions } from '@pi/modes/interactive/interactive-mode.js';
import type { InteractiveThemeController } from '@pi/modes/interactive/theme/theme-controller.js';
import { plainText } from '../text/escapes.ts';
import { PI_VERSION } from '../version.ts';
import { keepChoicesApart } from './choices.ts';
import { conversationOf } from './conversation.ts';
import { host, type Stage } from './host.ts';
import { pace } from './pacing.ts';
import { PaneTerminal } from './screen.ts';
import { spelledAsKnown } from './themes.ts';

/** The members of Pi's interactive mode that its types keep private. */
export interface Mode {
  readonly session: AgentSession;
  ui: TUI & { getFocusedComponent(): Component | null };
  editor: EditorComponent;
  defaultEditor: EditorComponent;
  keybindings: KeybindingsManager;
  themeController: InteractiveThemeController;
  init(): Promise<void>;
  handleStartupSubmit(text: string): void;
  bindCurrentSessionExtensions(): Promise<void>;
  setupAutocompleteProvider(): void;
  setupExtensionShortcuts(runner: unknown): void;
  getMarkdownTransformers(): MarkdownTransformer[];
  getChangelogForDisplay(): string | undefined;
  showWarning(message: string): void;
  showStatus(message: string): void;
  shutdown(options?: { fromSignal: boolean }): Promise<void>;
}

const Base = InteractiveMode as unknown as new (runtime: AgentSessionRuntime, options: InteractiveModeOptions) => Mode;

const CLEARS_LATE = /^\/(copy|share|export|import|clone)\b/;

const themeSettingFor = ({ resourceLoader }: AgentSession): string =>
  spelledAsKnown(host().engine.settings.values.theme, resourceLoader.getThemes().themes);

/** Pi's interactive mode, drawing into a pane of the cockpit. */
export class CockpitMode extends Base {
  readonly #stage: Stage;
  readonly #earlyPrompts: string[] = [];
  #themeSetting = themeSettingFor(this.session);

  constructor(runtime: AgentSessionRuntime, options: InteractiveModeOptions) {
    const { engine, stage } = host();
    if (!stage) throw new Error('Pi went interactive with no cockpit to draw in.');
    const terminal = new PaneTerminal(stage);
    super(runtime, {
      ...options,
      terminal,
      tuiMode: options.tuiMode ?? engine.settings.values.tui_mode,
      initialThemeSetting: options.initialThemeSetting ?? (themeSettingFor(runtime.session) || undefined),
    });
    this.#stage = stage;
    pace.enabled = true;
    stage.attach(conversationOf(this, terminal));
  }

  override async init(): Promise<void> {
    // In raw mode these two can only come from `kill`. Outside it they are meant for an editor or the shell.
    for (const signal of ['SIGINT', 'SIGQUIT'] as const) {
      process.on(signal, () => process.stdin.isRaw && void this.shutdown({ fromSignal: true }));
    }
    await super.init();
    this.#stage.ready();
    for (const text of this.#earlyPrompts.splice(0)) this.submit(text);
  }

  /** Pi refuses an Enter until it has started. This keeps the prompt and sends it then. */
  override handleStartupSubmit(text: string): void {
    if (text.trim()) this.#earlyPrompts.push(text);
  }

  override async bindCurrentSessionExtensions(): Promise<void> {
    keepChoicesApart(this.session.settingsManager, (message) => this.showWarning(message));
    this.#keepRefusedPrompts(this.session);
    await super.bindCurrentSessionExtensions();
  }

  override setupAutocompleteProvider(): void {
    // A look is what makes the product's commands give way to any that extensions have just added.
    this.session.resourceLoader.getExtensions();
    super.setupAutocompleteProvider();
  }

  /** Pi does this last on a start, a reload and a change of session, when all keys are known. */
  override setupExtensionShortcuts(runner: unknown): void {
    super.setupExtensionShortcuts(runner);
    const theme = themeSettingFor(this.session);
    if (theme && theme !== this.#themeSetting) this.themeController.setThemeSetting(theme);
    this.#themeSetting = theme;
    const problems = this.#stage.configure();
    if (problems.length) setImmediate(() => this.showWarning(problems.join('\n')));
  }

  /** First of all, because an escape sequence in a reply could recolour or hide the text around it. */
  override getMarkdownTransformers(): MarkdownTransformer[] {
    return [plainText, ...super.getMarkdownTransformers()];
  }

  /** Pi reads and parses its whole changelog at each start, even to find that nothing is new. */
  override getChangelogForDisplay(): string | undefined {
    const seen = this.session.settingsManager.getLastChangelogVersion() === PI_VERSION;
    return seen ? undefined : super.getChangelogForDisplay();
  }

  get draft(): string {
    return this.editor.getExpandedText?.() ?? this.editor.getText();
  }

  /** Pi's handlers take it that the text came from the editor, and clear that. The draft, caret and pastes must stay. */
  submit(text: string): void {
    const { editor } = this;
    const { setText } = editor;
    const unguard = (): void => {
      editor.setText = setText;
    };
    editor.setText = (next) => next && next !== this.draft && setText.call(editor, next);
    const done = this.defaultEditor.onSubmit?.(text) as Promise<void> | undefined;
    if (done && CLEARS_LATE.test(text)) void done.finally(unguard);
    else unguard();
    this.ui.requestRender();
  }

  prependToDraft(text: string, separator = '\n'): void {
    this.editor.setText([text, this.draft].filter(Boolean).join(separator));
    this.ui.requestRender();
  }

  /** With no model or no key Pi shows how to log in, but the prompt would be gone. */
  #keepRefusedPrompts(session: AgentSession): void {
    const prompt: AgentSession['prompt'] = Object.getPrototypeOf(session).prompt.bind(session);
    session.prompt = async (text, options) => {
      let accepted = false;
      const preflightResult: NonNullable<typeof options>['preflightResult'] = (result) => {
        accepted = true;
        options?.preflightResult?.(result);
      };
      try {
        await prompt(text, { ...options, preflightResult });
      } catch (error) {
        const typed = options?.source === undefined;
        if (typed && !accepted) this.prependToDraft(text);
        throw error;
      }
    };
  }
}
