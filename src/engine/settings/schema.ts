import { type Static, type TArray, type TNumber, type TObject, type TProperties, type TString, Type } from 'typebox';
import type { JsonSchema } from '../schema.ts';

export const PANE_NAMES = ['swarm', 'processes', 'pipeline', 'triplets', 'host'] as const;
export type PaneName = (typeof PANE_NAMES)[number];

function section<Fields extends TProperties>(fields: Fields): TObject<Fields> {
  return Type.Object(fields, { additionalProperties: false });
}

function keys(description: string, ...defaults: string[]): TArray<TString> {
  return Type.Array(Type.String(), { description, default: defaults });
}

function list(description: string, project: SettingSchema['project'], defaults: string[] = []): TArray<TString> {
  return Type.Array(Type.String({ minLength: 1 }), { description, default: defaults, project });
}

function dollars(description: string, usd: number): TNumber {
  return Type.Number({ description, minimum: 0, default: usd, project: 'lowers', orNone: true });
}

/** Text that says where the user's data goes, and so is not for a project to set. */
function own(description: string): TString {
  return Type.String({ description, default: '', project: 'ignored' });
}

const REGISTRIES = [
  ...[
    'registry.npmjs.org',
    'registry.yarnpkg.com',
    'jsr.io',
    'npm.jsr.io',
    'nodejs.org',
    'pypi.org',
    'files.pythonhosted.org',
  ],
  ...[
    'index.crates.io',
    'static.crates.io',
    'proxy.golang.org',
    'sum.golang.org',
    'rubygems.org',
    'index.rubygems.org',
  ],
  ...['repo.maven.apache.org', 'repo1.maven.org', 'plugins.gradle.org', 'repo.packagist.org', 'api.nuget.org'],
];

/** Every setting. */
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
    inbox: keys('Open the inbox', 'f3', 'alt+i'),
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
      project: 'lowers',
    }),
    max_log_mb: Type.Integer({
      description: "MiB of each output stream that a process's log file keeps.",
      minimum: 1,
      maximum: 65_536,
      default: 256,
      project: 'lowers',
    }),
  }),
  approvals: section({
    allow: list('Steps that run without asking.', 'ignored'),
    ask: list('Steps that ask, however harmless.', 'adds'),
    deny: list('Steps that are refused.', 'adds'),
  }),
  sandbox: Type.Enum(['always', 'headless', 'off'], {
    description: "Whose commands are sandboxed: `always` takes in the conversation's, and `off` nobody's.",
    default: 'headless',
    project: 'lowers',
  }),
  sandbox_allow: section({
    hosts: list(
      'More hosts that sandboxed commands may reach, such as `*.example.com` or `db.internal:5432`.',
      'ignored',
    ),
    write: list('More folders that they may write in.', 'ignored'),
    registries: list('The package registries that they may reach.', 'ignored', REGISTRIES),
  }),
  budget: section({
    daily_usd: dollars('Dollars a day, over all agents and processes.', Number.POSITIVE_INFINITY),
    session_usd: dollars('Dollars for a conversation, with the agents that it starts.', Number.POSITIVE_INFINITY),
    run_usd: dollars('Dollars for one headless agent.', 5),
    learning_usd: dollars('Dollars a day for learning in the background.', 0.5),
    tokens_per_usd: Type.Integer({
      description: 'For a model with no price: the tokens that each dollar of a cap allows.',
      minimum: 1,
      default: 1_000_000,
      project: 'lowers',
    }),
  }),
  memory: section({
    recall: Type.Enum(['off', 'on'], {
      description: 'Whether relevant memories are added to a prompt.',
      default: 'on',
      project: 'lowers',
    }),
    history: Type.Enum(['off', 'on'], {
      description: "Whether Pi's sessions are indexed and searched.",
      default: 'on',
      project: 'lowers',
    }),
    learn: Type.Enum(['off', 'ask', 'on'], {
      description: 'Whether a model learns triplets in the background. `ask` offers it once, in the inbox.',
      default: 'ask',
      project: 'lowers',
    }),
    learn_seconds: Type.Integer({
      description: 'The time between batches of learning.',
      minimum: 1,
      maximum: 86_400,
      default: 300,
    }),
    model: own("The model that learns, as for `--model`. Empty means the conversation's."),
    postgres_url: own('A PostgreSQL database through which machines share records.'),
    embeddings: section({
      url: own('The base URL of an OpenAI-compatible API, such as `http://localhost:11434/v1`.'),
      model: own('Its embedding model.'),
      key: own('Its key, if it needs one.'),
      min_similarity: Type.Number({
        description: 'The cosine from which a memory counts as close.',
        minimum: 0,
        maximum: 1,
        default: 0.4,
      }),
    }),
  }),
});

export type Settings = Static<typeof SETTINGS>;
export type KeyName = keyof Settings['keys'];

export interface SettingSchema extends JsonSchema {
  /** What a project's file can do with a safety setting. An enum is lowered towards its first option. */
  project?: 'lowers' | 'adds' | 'ignored';
  /** Takes `none`, for no limit. */
  orNone?: boolean;
  properties?: Record<string, SettingSchema>;
}

function defaultsOf({ properties, default: value }: SettingSchema): unknown {
  if (!properties) return value;
  return Object.fromEntries(Object.entries(properties).map(([name, child]) => [name, defaultsOf(child)]));
}

export const DEFAULT_SETTINGS = defaultsOf(SETTINGS) as Settings;
