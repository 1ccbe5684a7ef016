import { type Static, type TArray, type TObject, type TProperties, type TString, Type } from 'typebox';
import type { JsonSchema } from '../schema.ts';

export const PANE_NAMES = ['swarm', 'processes', 'pipeline', 'triplets', 'host'] as const;
export type PaneName = (typeof PANE_NAMES)[number];

function section<Fields extends TProperties>(fields: Fields): TObject<Fields> {
  return Type.Object(fields, { additionalProperties: false });
}

function keys(description: string, ...defaults: string[]): TArray<TString> {
  return Type.Array(Type.String(), { description, default: defaults });
}

/** Every setting. One marked `cap` can be lowered by a project's file, but not raised. */
export const SETTINGS = section({
  theme: Type.String({ description: "A theme's name. Empty means the one chosen in Pi.", default: '' }),
  tui_mode: Type.Enum(['fullscreen', 'regular'], {
    description: "`regular` is Pi's scrolling interface, with no panes.",
    default: 'fullscreen',
  }),
  panes: section({
    show: Type.Array(Type.Enum(PANE_NAMES), { description: 'The panes on screen, top first.', default: PANE_NAMES }),
    width: Type.Integer({ description: 'Columns for the panes; 0 follows the terminal.', minimum: 0, default: 0 }),
  }),
  keys: section({
    palette: keys('Open the palette', 'f2', 'alt+k', 'ctrl+shift+k'),
    help: keys('Show the keys', 'f1'),
    next_pane: keys('Focus the next pane', 'f6', 'alt+o'),
    zoom: keys('Zoom the focused pane', 'f7', 'alt+m'),
    hide_panes: keys('Hide or show panes', 'f4', 'alt+h'),
    swarm: keys('Focus Swarm', 'alt+1'),
    processes: keys('Focus Processes', 'alt+2'),
    pipeline: keys('Focus Pipeline', 'alt+3'),
    triplets: keys('Focus Triplets', 'alt+4'),
    host: keys('Focus Host', 'alt+5'),
  }),
  processes: section({
    max_running: Type.Integer({
      description: 'Background processes that may run at once.',
      minimum: 1,
      maximum: 256,
      default: 8,
      cap: true,
    }),
    max_log_mb: Type.Integer({
      description: "MiB of each output stream that a process's log file keeps.",
      minimum: 1,
      maximum: 65_536,
      default: 256,
      cap: true,
    }),
  }),
});

export type Settings = Static<typeof SETTINGS>;
export type KeyName = keyof Settings['keys'];

export interface SettingSchema extends JsonSchema {
  cap?: boolean;
  properties?: Record<string, SettingSchema>;
}

function defaultsOf({ properties, default: value }: SettingSchema): unknown {
  if (!properties) return value;
  return Object.fromEntries(Object.entries(properties).map(([name, child]) => [name, defaultsOf(child)]));
}

export const DEFAULT_SETTINGS = defaultsOf(SETTINGS) as Settings;
