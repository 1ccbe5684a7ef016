import { BUILTIN_SLASH_COMMANDS } from '@pi/core/slash-commands.js';
import { getAvailableThemes, theme } from '@pi/modes/interactive/theme/theme.js';
import { parseKeyName } from '../settings/keys.ts';
import type { Conversation, PiCommand } from './host.ts';
import type { CockpitMode } from './mode.ts';
import { EXTENSION_PATH } from './names.ts';
import type { PaneTerminal } from './screen.ts';
import { pageOf } from './themes.ts';

/** The key binding that does the same as a built-in command. */
const BINDING_OF: Record<string, string> = {
  model: 'app.model.select',
  thinking: 'app.thinking.cycle',
  copy: 'app.message.copy',
  new: 'app.session.new',
  tree: 'app.session.tree',
  fork: 'app.session.fork',
  resume: 'app.session.resume',
  quit: 'app.exit',
};
const NEED_TEXT = ['name', 'import'];

function commandsOf({ session, keybindings }: CockpitMode): PiCommand[] {
  const bindings = keybindings.getResolvedBindings();
  const entry = (source: PiCommand['source'], name: string, description = '', needsText = false): PiCommand => {
    const keys = source === 'Pi' ? [bindings[BINDING_OF[name] ?? ''] ?? []].flat() : [];
    return { name, description, source, keys, needsText };
  };
  return [
    ...BUILTIN_SLASH_COMMANDS.map(({ name, description }) => entry('Pi', name, description, NEED_TEXT.includes(name))),
    ...session.extensionRunner
      .getRegisteredCommands()
      .filter(({ sourceInfo }) => sourceInfo.path !== EXTENSION_PATH)
      .map(({ invocationName, description }) => entry('extension', invocationName, description)),
    ...session.promptTemplates.map(({ name, description }) => entry('prompt', name, description, true)),
    ...session.resourceLoader
      .getSkills()
      .skills.map(({ name, description }) => entry('skill', `skill:${name}`, description, true)),
  ];
}

export function conversationOf(mode: CockpitMode, terminal: PaneTerminal): Conversation {
  return {
    theme,
    page: () => pageOf(theme),
    themeNames: getAvailableThemes,
    previewTheme: (name) => mode.themeController.preview(name ?? mode.themeController.getThemeSelection() ?? ''),
    chooseTheme(name) {
      mode.session.settingsManager.setTheme(name);
      mode.themeController.setThemeSetting(name);
    },
    commands: () => commandsOf(mode),
    bindsKey(key) {
      const shortcuts = mode.session.resourceLoader
        .getExtensions()
        .extensions.flatMap((one) => [...one.shortcuts.keys()]);
      const bound = [...Object.values(mode.keybindings.getResolvedBindings()).flat(), ...shortcuts, 'ctrl+shift+d'];
      return bound.some((name) => name && parseKeyName(name) === key);
    },
    isSuspendKey: (data) => mode.keybindings.matches(data, 'app.suspend'),
    input: (data) => terminal.forward(data),
    submit: (text) => mode.submit(text),
    prependToDraft: (text) => mode.prependToDraft(text, ''),
    hasDialog: () => (mode.ui.getFocusedComponent() ?? mode.editor) !== mode.editor,
    draftIsCommand: () => mode.editor.getText().startsWith('/'),
    warn: (message) => mode.showWarning(message),
    inform: (message) => mode.showStatus(message),
    redraw: () => mode.ui.requestRender(),
  };
}
