import { randomUUID } from 'node:crypto';
import type { AgentSession } from '@earendil-works/pi-coding-agent';
import type { Engine } from '../engine.ts';
import { Emitter, type Feed, feed } from '../feeds/feed.ts';
import { untilNextTick } from '../text/units.ts';
import { Agent, type AgentSpec } from './agent.ts';
import { type Assignment, Lane, type LaneSummary } from './lane.ts';

const MOST_RUNNING = 32;
const MOST_LISTED = 64;

/** Every agent in this process: the conversation, headless ones, and sessions that extensions make. */
export class Agents {
  readonly changed = new Emitter();
  /** A lane that nobody was waiting for has ended. */
  readonly reported = new Emitter<LaneSummary>();
  conversation: Agent | undefined;
  readonly #engine: Engine;
  readonly #bySession = new WeakMap<object, Agent>();
  #lanes: Lane[] = [];
  #lastId = 0;

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  get lanes(): readonly Lane[] {
    return this.#lanes;
  }

  /** Says beforehand whose the session with this manager will be. */
  expect(sessionManager: object, agent: Agent): void {
    this.#bySession.set(sessionManager, agent);
  }

  adopt(session: AgentSession, cwd: string, isConversation: boolean): void {
    const spec = isConversation ? { name: 'Pi', cwd } : { name: 'extension', cwd, parent: this.conversation };
    const agent = this.#bySession.get(session.sessionManager) ?? new Agent(this.#engine, spec);
    agent.session = session;
    this.expect(session.sessionManager, agent);
    if (isConversation) this.conversation = agent;
  }

  /** Work that no known session does still passes the gate and the meter, as the conversation's. */
  of(sessionManager: object | undefined): Agent {
    const known = sessionManager && this.#bySession.get(sessionManager);
    const { cwd } = this.#engine.project;
    return known ?? new Agent(this.#engine, { name: 'background', cwd, parent: this.conversation });
  }

  async start(assignment: Assignment, spec: Pick<AgentSpec, 'cwd' | 'readOnly' | 'turn'>): Promise<Lane> {
    if (this.#lanes.filter(({ isRunning }) => isRunning).length >= MOST_RUNNING) {
      throw new Error(`${MOST_RUNNING} agents are running, which is the limit. Stop one with agent_stop.`);
    }
    // Each lane's supervisor listens for the exit.
    process.setMaxListeners(MOST_LISTED);
    const [name, run] = [`agent-${++this.#lastId}`, randomUUID().slice(0, 8)];
    const turn = spec.turn ?? { session: run, entry: run, agent: name, task: assignment.task };
    const agent = new Agent(this.#engine, { ...spec, name, run, turn, headless: true, parent: this.conversation });
    const lane = new Lane(this.#engine, agent, assignment);
    const oldest = this.#lanes.length >= MOST_LISTED && this.#lanes.find(({ isRunning }) => !isRunning);
    this.#lanes = [...this.#lanes.filter((other) => other !== oldest), lane];
    this.changed.emit();
    await lane.started;
    return lane;
  }

  get(id: string): Lane {
    const lane = this.#lanes.find(({ agent }) => agent.name === id.trim().toLowerCase());
    if (!lane) throw new Error(`No agent has the id "${id}". agent_list names them.`);
    return lane;
  }

  feed(): Feed<LaneSummary[]> {
    return feed((changed) => {
      let tick: NodeJS.Timeout | undefined;
      const unwatch = this.changed.on(() => this.#lanes.length && changed());
      return {
        read: () => {
          const running = this.#lanes.filter(({ isRunning }) => isRunning).map((lane) => lane.summary().durationMs);
          clearTimeout(tick);
          if (running.length) tick = setTimeout(changed, untilNextTick(running)).unref();
          return this.#lanes.map((lane) => lane.summary());
        },
        stop() {
          unwatch();
          clearTimeout(tick);
        },
      };
    });
  }

  async stopAll(): Promise<void> {
    const running = this.#lanes.filter(({ isRunning }) => isRunning);
    await Promise.all(running.map((lane) => lane.stop()));
    const names = running.map(({ agent }) => agent.name).join(', ');
    if (names) this.#engine.warnings.add(`Stopped ${names}: agents end with the program.`);
  }
}
