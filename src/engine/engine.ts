import type { Action } from './actions/action.ts';
import { Agents } from './agents/agents.ts';
import { Inbox } from './asks/inbox.ts';
import { Budget } from './budget/budget.ts';
import { type FeedCatalog, feedCatalog } from './feeds/catalog.ts';
import { Gate } from './gate/gate.ts';
import { Memory } from './memory/memory.ts';
import { stockFifos } from './processes/fifos.ts';
import { Supervisor } from './processes/supervisor.ts';
import { projectRoot } from './project-root.ts';
import { Sandbox } from './sandbox/sandbox.ts';
import { type LoadedSettings, loadSettings } from './settings/load.ts';
import { DEFAULT_SETTINGS } from './settings/schema.ts';
import { Store } from './store/store.ts';
import { Undo } from './undo/undo.ts';
import { Secrets } from './vault/secrets.ts';
import { Vault } from './vault/vault.ts';
import { Warnings } from './warnings.ts';

export interface Project {
  cwd: string;
  /** Whether the project's own `.pi/` files may take effect. */
  trusted: boolean;
  /** Pi's `shellPath` and `shellCommandPrefix` settings. */
  shell?: { path?: string; prefix?: string };
  /** Where Pi has been told to keep sessions, if not in the agent folder. */
  sessionDir?: string;
  /** Pi's `httpProxy` setting. */
  proxy?: string;
}

/** The state that every front end and agent in this process shares. Making one opens and starts nothing. */
export class Engine {
  readonly agentDir: string;
  readonly actions: readonly Action[];
  readonly store: Store;
  readonly vault: Vault;
  readonly secrets: Secrets;
  readonly processes: Supervisor;
  readonly budget: Budget;
  readonly undo: Undo;
  readonly memory: Memory;
  readonly agents: Agents = new Agents(this);
  readonly inbox: Inbox = new Inbox(this);
  readonly gate: Gate = new Gate(this);
  readonly sandbox: Sandbox = new Sandbox(this);
  readonly feeds: FeedCatalog = feedCatalog(this);
  readonly warnings = new Warnings();
  project: Project = { cwd: '.', trusted: false };
  /** The top of the project, which its asks, rules and changes belong to. */
  root = '';
  settings: LoadedSettings = { values: DEFAULT_SETTINGS, files: [], problems: [], holes: [] };
  /** Set as the program quits, when an ask that loses its asker stays for the next start. */
  isClosing = false;

  constructor(agentDir: string, actions: readonly Action[]) {
    const warn = (message: string): void => this.warnings.add(message);
    this.agentDir = agentDir;
    this.actions = actions;
    this.store = new Store(agentDir);
    this.vault = new Vault(agentDir);
    this.secrets = new Secrets(this.vault, agentDir, warn);
    this.processes = this.newSupervisor(warn);
    this.budget = new Budget(this);
    this.undo = new Undo(this);
    this.memory = new Memory(this);
  }

  /** Moves to a project, or reads the settings of the present one again. */
  async enter(project: Project): Promise<void> {
    this.project = project;
    this.root = projectRoot(project.cwd);
    this.settings = await loadSettings(this.agentDir, project);
    if (this.settings.problems.length) this.warnings.add(this.settings.problems.join('\n'));
  }

  /** For a lull after the start: cleans up after a crash, and does now what the first command would wait for. */
  async warmUp(): Promise<void> {
    const swept = this.processes.sweep();
    // The command that needs them reports what is wrong.
    await stockFifos(1).catch(() => {});
    await Promise.allSettled([swept, import('./gate/shell/judge.ts')]);
  }

  newSupervisor(warn: (message: string) => void): Supervisor {
    const { store, agentDir, secrets } = this;
    return new Supervisor({ store, agentDir, secrets, warn, limits: () => this.settings.values.processes });
  }

  async close(): Promise<void> {
    this.isClosing = true;
    this.memory.close();
    await this.agents.stopAll();
    await this.processes.reset();
    await Promise.all([this.sandbox.close(), this.store.thread.close()]);
    this.memory.learning.handOver();
  }
}
