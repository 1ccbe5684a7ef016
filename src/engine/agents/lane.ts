import type { AgentSession, AgentSessionEvent } from '@earendil-works/pi-coding-agent';
import { costOf } from '../budget/ledger.ts';
import type { Engine } from '../engine.ts';
import { messageOf } from '../errors.ts';
import { oneLine } from '../text/escapes.ts';
import { formatDuration } from '../text/units.ts';
import type { Agent } from './agent.ts';

export type LaneState = 'running' | 'waiting' | 'done' | 'failed' | 'stopped';

export interface LaneSummary {
  id: string;
  task: string;
  state: LaneState;
  /** The tool that it is using, or used last. */
  activity: string;
  durationMs: number;
  usd: number;
  tokens: number;
  /** Its last words, or why it failed. */
  output: string;
}

export interface Assignment {
  task: string;
  model?: string;
  tools?: string[];
}

const LONGEST_ACTIVITY = 200;

/** A headless agent at work on one task. */
export class Lane {
  readonly agent: Agent;
  readonly ended: Promise<LaneSummary>;
  /** Resolves once its model and tools are known to exist. */
  readonly started: Promise<AgentSession>;
  readonly #engine: Engine;
  readonly #task: string;
  readonly #startedAt = Date.now();
  #outcome: { state: LaneState; output: string; at: number } | undefined;
  #activity = '';
  #stopped = false;

  constructor(engine: Engine, agent: Agent, assignment: Assignment) {
    [this.#engine, this.agent, this.#task] = [engine, agent, assignment.task];
    this.started = import('../pi/headless.ts').then(({ openHeadless }) => openHeadless(engine, agent, assignment));
    this.ended = this.#work().then(
      (output) => this.#end('done', output),
      (error) => this.#end('failed', messageOf(error)),
    );
  }

  get isRunning(): boolean {
    return this.#outcome === undefined;
  }

  async stop(): Promise<LaneSummary> {
    this.#stopped = true;
    await this.agent.session?.abort();
    return this.ended;
  }

  summary(): LaneSummary {
    const { name: id, usd, tokens, openAsks } = this.agent;
    const { state = openAsks ? 'waiting' : 'running', output = '', at = Date.now() } = this.#outcome ?? {};
    const durationMs = at - this.#startedAt;
    const summary = { id, task: this.#task, state, activity: this.#activity, durationMs, usd, tokens, output };
    return this.#engine.secrets.known().data(summary);
  }

  async #work(): Promise<string> {
    const session = await this.started;
    session.subscribe((event) => this.#follow(event));
    if (!this.#stopped) await session.prompt(this.#task, { expandPromptTemplates: false });
    const last = session.messages.findLast((message) => message.role === 'assistant');
    if (last?.stopReason === 'error') throw new Error(last.errorMessage);
    if (last?.stopReason === 'length') throw new Error(`Its answer was cut off: ${session.getLastAssistantText()}`);
    return session.getLastAssistantText() ?? '';
  }

  #follow(event: AgentSessionEvent): void {
    if (event.type !== 'tool_execution_start') return;
    const subject = this.#engine.secrets.known().text(String(event.args?.command ?? event.args?.path ?? ''));
    this.#activity = oneLine(`${event.toolName} ${subject}`).slice(0, LONGEST_ACTIVITY);
    this.#engine.agents.changed.emit();
  }

  async #end(state: LaneState, output: string): Promise<LaneSummary> {
    await this.agent.processes.reset();
    this.agent.session?.dispose();
    this.agent.session = undefined;
    this.#outcome = this.#stopped
      ? { state: 'stopped', output: '', at: Date.now() }
      : { state, output, at: Date.now() };
    this.#engine.agents.changed.emit();
    return this.summary();
  }
}

export function describeLane({ id, state, durationMs, output, ...spent }: LaneSummary): string {
  return `${id}: ${state}, ${formatDuration(durationMs)}, ${costOf(spent)}\n${output}`.trim();
}
