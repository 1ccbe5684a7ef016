import type { ActionInfo } from '../../engine/actions/action.ts';
import type { JsonSchema } from '../../engine/schema.ts';
import { type KeyName, PANE_NAMES, SETTINGS } from '../../engine/settings/schema.ts';
import type { Desk } from './desk.ts';

/** Something that only a screen can do. Its key, slash command, palette entry and help row all come from here. */
export interface ScreenCommand {
  title: string;
  key?: KeyName;
  slash?: string;
  run(desk: Desk, argument: string): void;
}

function keyed(key: KeyName, run: ScreenCommand['run'], slash?: string): ScreenCommand {
  return { title: (SETTINGS.properties.keys.properties[key] as JsonSchema).description ?? key, key, slash, run };
}

export const SCREEN_COMMANDS: readonly ScreenCommand[] = [
  keyed('palette', (desk, query) => desk.overlays.palette(query), 'palette'),
  keyed('inbox', (desk) => desk.overlays.inbox()),
  keyed('help', (desk) => desk.overlays.help(), 'help'),
  keyed('next_pane', (desk) => desk.focusNext()),
  keyed('zoom', (desk) => desk.zoom()),
  keyed('hide_panes', (desk, name) => (name ? desk.focusByName(name) : desk.hide()), 'panes'),
  ...PANE_NAMES.map((name) => keyed(name, (desk) => desk.focusOn(name))),
  { title: 'Choose a theme', slash: 'theme', run: (desk, name) => desk.overlays.themes(name) },
];

/** Given all that it needs, an action just runs, and answers in the conversation. A preview is for an overlay. */
export function opensOverlay({ name, slash }: ActionInfo, argument: string): boolean {
  if (name === 'scratchpad') return false;
  if (name === 'triplet_list' || !argument || !(slash?.argument || slash?.parse)) return true;
  return name === 'session' && /^(list|restore)\b(?!.*\s(yes|all)$)/i.test(argument);
}
