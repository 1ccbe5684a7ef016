import { join } from 'node:path';
import type { Action } from './actions/action.ts';
import { type FeedCatalog, feedCatalog } from './feeds/catalog.ts';
import { STORE_FILE } from './paths.ts';
import { Supervisor } from './processes/supervisor.ts';
import { type LoadedSettings, loadSettings } from './settings/load.ts';
import { DEFAULT_SETTINGS } from './settings/schema.ts';
import { Store } from './store/store.ts';
import { Warnings } from './warnings.ts';

export interface Project {
  cwd: string;
  /** Whether the project's own `.pi/` files may take effect. */
  trusted: boolean;
  /** Pi's `shellPath` and `shellCommandPrefix` settings. */
  shell?: { path?: string; prefix?: string };
}

/** The state that every front end and agent in this process shares. Making one opens and starts nothing. */
export class Engine {
  readonly agentDir: string;
  readonly actions: readonly Action[];
  readonly store: Store;
  readonly processes: Supervisor;
  readonly feeds: FeedCatalog;
  readonly warnings = new Warnings();
  project: Project = { cwd: '.', trusted: false };
  settings: LoadedSettings = { values: DEFAULT_SETTINGS, files: [], problems: [] };

  constructor(agentDir: string, actions: readonly Action[]) {
    this.agentDir = agentDir;
    this.actions = actions;
    this.store = new Store(join(agentDir, STORE_FILE));
    this.processes = new Supervisor({
      store: this.store,
      agentDir,
      limits: () => this.settings.values.processes,
      warn: (message) => this.warnings.add(message),
    });
    this.feeds = feedCatalog(this.processes);
  }

  /** Moves to a project, or reads the settings of the present one again. */
  async enter(project: Project): Promise<void> {
    this.project = project;
    this.settings = await loadSettings(this.agentDir, project);
    if (this.settings.problems.length) this.warnings.add(this.settings.problems.join('\n'));
  }

  async close(): Promise<void> {
    await this.processes.reset();
    await this.store.close();
  }
}
