import type { ActionInfo } from '../../engine/actions/action.ts';
import { keyLabel } from '../../engine/settings/keys.ts';
import type { Overlay } from '../../panes/kit/surface.ts';
import { actionOverlay } from '../../panes/overlays/action.tsx';
import { budgetOverlay } from '../../panes/overlays/budget.tsx';
import { changesOverlay } from '../../panes/overlays/changes.tsx';
import { checkpointsOverlay } from '../../panes/overlays/checkpoints.tsx';
import { helpOverlay } from '../../panes/overlays/help.tsx';
import { inboxOverlay } from '../../panes/overlays/inbox.tsx';
import { memoryOverlay } from '../../panes/overlays/memory.tsx';
import { type Choice, pickerOverlay } from '../../panes/overlays/picker.tsx';
import { psOverlay } from '../../panes/overlays/ps.tsx';
import { rewindOverlay } from '../../panes/overlays/rewind.tsx';
import { tripletsOverlay } from '../../panes/overlays/triplets.tsx';
import { vaultOverlay } from '../../panes/overlays/vault.tsx';
import type { Cockpit } from './cockpit.ts';
import { SCREEN_COMMANDS, type ScreenCommand } from './commands.ts';
import type { Desk } from './desk.ts';

/** The actions that have a screen of their own. The others get a form. */
const OWN_OVERLAYS: Record<string, (argument: string) => Overlay> = {
  bg_list: psOverlay,
  ask_list: inboxOverlay,
  budget_status: budgetOverlay,
  memory_list: memoryOverlay,
  memory_search: memoryOverlay,
  triplet_list: tripletsOverlay,
  change_list: changesOverlay,
  undo: () => rewindOverlay('Undo', 'undo'),
  redo: () => rewindOverlay('Redo', 'redo'),
  session: (typed) => checkpointsOverlay(/^restore\s+(.+)/i.exec(typed)?.[1]),
  vault_list: (typed) => vaultOverlay(typed.split(/[\s=]/)[0]),
};

/** Opens each overlay with what it needs from the engine, the keymap and Pi. */
export class Overlays {
  readonly #cockpit: Cockpit;
  readonly #desk: Desk;

  constructor(cockpit: Cockpit, desk: Desk) {
    this.#cockpit = cockpit;
    this.#desk = desk;
  }

  action(action: ActionInfo, argument = ''): void {
    this.#desk.open(OWN_OVERLAYS[action.name]?.(argument) ?? actionOverlay(action));
  }

  inbox(): void {
    this.#desk.open(inboxOverlay());
  }

  palette(query: string): void {
    const { client, conversation } = this.#cockpit;
    const ofPi = conversation.commands();
    // A name that the user's own command has taken would mislead here; the entry itself stays.
    const slashOf = (name?: string): string | undefined =>
      name && !ofPi.some((command) => command.name.replace(/^skill:/, '') === name) ? `/${name}` : undefined;
    const choices: Choice[] = [
      ...client.actions.map((action) => ({
        name: slashOf(action.slash?.name) ?? action.name,
        alias: action.name,
        text: action.title,
        keys: action.name === 'ask_list' ? this.#keysOf({ key: 'inbox' }) : '',
        group: 'action',
        choose: () => this.action(action),
      })),
      ...SCREEN_COMMANDS.filter(({ key }) => key !== 'palette' && key !== 'inbox').map((command) => ({
        name: slashOf(command.slash) ?? command.key ?? command.slash ?? '',
        text: command.title,
        keys: this.#keysOf(command),
        group: 'screen',
        choose: () => command.run(this.#desk, ''),
      })),
      ...ofPi.map(({ name, description, keys, source, needsText }) => ({
        name: `/${name}`,
        text: description,
        keys: keys.map(keyLabel).join(' '),
        group: source,
        choose: () => {
          this.#desk.focusOn(undefined);
          if (conversation.hasDialog()) this.#desk.notify('Answer or close the dialog first.');
          else if (needsText) conversation.prependToDraft(`/${name} `);
          else conversation.submit(`/${name}`);
        },
      })),
    ];
    this.#desk.open(pickerOverlay({ title: 'Palette', choices, query, size: { width: 104, height: 24 } }));
  }

  help(): void {
    const rows = SCREEN_COMMANDS.map((command) => ({
      keys: this.#keysOf(command),
      text: command.title,
      slash: command.slash ? `/${command.slash}` : '',
    }));
    this.#desk.open(helpOverlay(rows));
  }

  themes(typed: string): void {
    const { conversation } = this.#cockpit;
    const names = conversation.themeNames();
    const named = names.find((name) => name.toLowerCase() === typed.toLowerCase());
    if (named) {
      conversation.chooseTheme(named);
      return;
    }
    const current = conversation.theme.name;
    const choices = names.map((name) => ({
      name,
      text: name === current ? 'in use' : '',
      group: '',
      preview: () => conversation.previewTheme(name),
      choose: () => conversation.chooseTheme(name),
    }));
    const size = { width: 44, height: Math.min(names.length + 4, 20) };
    const picker = pickerOverlay({ title: 'Theme', choices, query: typed, size, start: names.indexOf(current ?? '') });
    this.#desk.open({ ...picker, clear: true, onClose: () => conversation.previewTheme() });
  }

  #keysOf({ key }: Pick<ScreenCommand, 'key'>): string {
    return key ? this.#cockpit.keymap.keysOf(key).map(keyLabel).join(' ') : '';
  }
}
