import type { Agent } from '../agents/agent.ts';
import type { Question, Rule } from '../asks/ask.ts';
import type { Engine } from '../engine.ts';
import { sql } from '../store/sql.ts';
import { type Guarded, guardedFiles } from './guarded.ts';
import { verdictOn } from './rules.ts';
import type { Judgement } from './step.ts';

/** A call as the gate sees it. `show` is only called if somebody has to be asked. */
export interface Request extends Judgement {
  show(): Promise<Shown> | Shown;
}

export type Shown = Pick<Question, 'detail' | 'format' | 'cwd'>;

export interface Pause {
  signal?: AbortSignal;
  progress?(text: string): void;
}

export interface SavedRule extends Rule {
  id: number;
}

/** Decides, for every call of every agent, whether it runs, waits for the person or is refused. */
export class Gate {
  readonly #engine: Engine;

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  guardedFor({ cwd, root }: Agent): Guarded[] {
    const { agentDir, project } = this.#engine;
    return guardedFiles(agentDir, ...new Set([cwd, root, project.cwd]));
  }

  /** Returns if the call may go ahead. Otherwise it throws, with words for the model. */
  async admit(agent: Agent, request: Request, pause: Pause): Promise<void> {
    const { settings, root } = this.#engine;
    if (agent.readOnly && !request.readsOnly) {
      throw new Error('Refused: this agent may only read, and that call is not known to change nothing.');
    }
    let concerns: (Rule & { unknowable?: boolean })[] = [];
    for (const step of request.steps) {
      if (step.guarded && !step.guarded.inProject && agent.isSandboxed) {
        throw new Error(`Refused: ${step.guarded.what} cannot be reached from the sandbox.`);
      }
      const verdict = verdictOn(step, settings.values.approvals, root);
      if (verdict.ruling === 'deny') throw new Error(`Refused. ${verdict.why}\nDo not try to do it another way.`);
      if (verdict.ruling === 'ask') concerns.push({ text: step.text, risk: verdict.why, unknowable: step.unknowable });
    }
    if (concerns.length === 0) return;

    const saved = await this.savedRules();
    // Rules are saved redacted, like all else in the database.
    concerns = this.#engine.secrets
      .known()
      .data(concerns)
      .filter(({ text, risk }) => !saved.some((rule) => rule.text === text && rule.risk === risk));
    if (concerns.length === 0) return;
    const why = [...new Set(concerns.map(({ risk }) => risk))].join('\n');
    const always = concerns.some(({ unknowable }) => unknowable) ? undefined : concerns;
    await this.consent(agent, { why, always, ...(await request.show()) }, pause);
  }

  /** A typo must not quietly lift a rule or a cap, so no model is called until the person has seen it. */
  async confirmSettings(agent: Agent, signal?: AbortSignal): Promise<void> {
    const { settings } = this.#engine;
    if (settings.holes.length === 0) return;
    const why = `Your rules or caps may not hold, because of a mistake in the settings: ${settings.holes.join(' ')}`;
    await this.consent(agent, { why, detail: 'Mend the file and /reload, or go on without them.' }, { signal }, why);
    settings.holes = [];
  }

  /** Asks the person, and throws unless they agree. */
  async consent(
    agent: Agent,
    question: Omit<Question, 'kind' | 'asker'>,
    pause: Pause,
    shared?: string,
  ): Promise<void> {
    const answer = await agent.ask({ kind: 'approval', ...question }, { ...pause, shared });
    if (!answer) {
      const rules = question.always?.map(({ text }) => JSON.stringify(text)).join(', ');
      const remedy = rules ? ` The user can list ${rules} under approvals.allow in custom-pi.yaml.` : '';
      throw new Error(`Refused, because nobody is here to approve it. ${question.why}${remedy}`);
    }
    if (answer.choice === 'deny') {
      throw new Error(
        `The user denied this${answer.text ? `: ${answer.text}` : '.'}\nDo not try to do it another way.`,
      );
    }
  }

  savedRules(): Promise<SavedRule[]> {
    const { store, root } = this.#engine;
    return store.query(sql`SELECT id, text, risk FROM rules WHERE project = ${root} ORDER BY id`);
  }

  async forget(id: number): Promise<SavedRule> {
    const { store, root } = this.#engine;
    const [rule] = await store.query<SavedRule>(
      sql`DELETE FROM rules WHERE id = ${id} AND project = ${root} RETURNING id, text, risk`,
    );
    if (!rule) throw new Error(`This project has no rule ${id}. rule_list names them.`);
    return rule;
  }
}
