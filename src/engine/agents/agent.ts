import type { AgentSession } from '@earendil-works/pi-coding-agent';
import type { Answer, Question } from '../asks/ask.ts';
import type { Asking } from '../asks/inbox.ts';
import type { Engine } from '../engine.ts';
import type { Pause } from '../gate/gate.ts';
import type { Supervisor } from '../processes/supervisor.ts';
import { projectRoot } from '../project-root.ts';
import { textOf } from '../text/message.ts';
import type { TurnInfo } from '../undo/types.ts';

export interface AgentSpec {
  name: string;
  cwd: string;
  /** Nobody watches it, so its commands are sandboxed and it has a cap. */
  headless?: boolean;
  readOnly?: boolean;
  /** The conversation that it works for, whose session pays. */
  parent?: Agent;
  /** What its spending is capped with. */
  run?: string;
  /** The turn that its changes are undone with, if not its own. */
  turn?: TurnInfo;
}

/** A Pi session, as the gate, the redactor, the meter and undo know it. */
export class Agent {
  readonly name: string;
  readonly cwd: string;
  readonly headless: boolean;
  readonly readOnly: boolean;
  readonly run: string;
  /** A lane has its own, so that it cannot stop the person's processes, and its own end with it. */
  readonly processes: Supervisor;
  /** What the person has let it through the sandbox, as the texts of rules. */
  readonly grants = new Set<string>();
  /** The secrets that the person has let its model see, by their placeholders. */
  readonly revealed = new Map<string, string>();
  /** There is none behind a `custom-pi call` in an agent's shell, or behind an extension's own model call. */
  session: AgentSession | undefined;
  usd = 0;
  tokens = 0;
  openAsks = 0;
  /** Its calls pass the gate in the order that the model made them. */
  lastAdmission: Promise<unknown> = Promise.resolve();
  readonly #engine: Engine;
  readonly #spec: AgentSpec;
  #root: string | undefined;

  constructor(engine: Engine, spec: AgentSpec) {
    this.#engine = engine;
    this.#spec = spec;
    this.name = spec.name;
    this.cwd = spec.cwd;
    this.headless = spec.headless ?? false;
    this.readOnly = spec.readOnly ?? false;
    this.run = spec.run ?? '';
    this.processes = this.headless ? engine.newSupervisor(() => {}) : engine.processes;
  }

  get root(): string {
    this.#root ??= projectRoot(this.cwd);
    return this.#root;
  }

  /** The id of the session that its spending, asks and changes belong to. */
  get payer(): string {
    return this.#spec.parent?.payer ?? this.session?.sessionId ?? '';
  }

  get isSandboxed(): boolean {
    const { sandbox } = this.#engine.settings.values;
    return sandbox === 'always' || (sandbox === 'headless' && this.headless);
  }

  /** The prompt that it is working on. */
  get turn(): TurnInfo {
    if (this.#spec.turn) return this.#spec.turn;
    const turn = { session: this.payer, entry: '', agent: this.name, task: '' };
    const entries = this.session?.sessionManager;
    for (let entry = entries?.getLeafEntry(); entry; entry = entries?.getEntry(entry.parentId ?? '')) {
      if (entry.type !== 'message' || entry.message.role !== 'user') continue;
      return { ...turn, entry: entry.id, task: textOf(entry.message.content) };
    }
    return turn;
  }

  /** Undefined if there is nobody to ask. */
  async ask(
    question: Omit<Question, 'asker'>,
    pause: Pause & Pick<Asking, 'shared' | 'isMoot'>,
  ): Promise<Answer | undefined> {
    const { inbox, agents } = this.#engine;
    let waited = 0;
    const waiting = (id: number): void => {
      waited++;
      this.openAsks++;
      agents.changed.emit();
      pause.progress?.(`Waiting for you in the inbox (ask ${id}). ${question.kind === 'question' ? '' : question.why}`);
    };
    try {
      return await inbox.put({ ...question, asker: this.name }, { ...pause, session: this.payer, waiting });
    } finally {
      this.openAsks -= waited;
      agents.changed.emit();
    }
  }

  spent(usd: number, tokens: number): void {
    this.usd += usd;
    this.tokens += tokens;
    this.#engine.agents.changed.emit();
  }
}
