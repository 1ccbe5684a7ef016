import type { Agent } from '../agents/agent.ts';
import type { Engine } from '../engine.ts';
import { messageOf } from '../errors.ts';
import { sql } from '../store/sql.ts';
import { formatDollars, formatTokens } from '../text/units.ts';
import { type Charge, dayOf, Ledger, type Total } from './ledger.ts';

const WARNING_SHARE = 0.8;

export interface Cap {
  scope: 'day' | 'session' | 'run';
  /** The date, or the session's or run's id. */
  name: string;
  /** As the settings have it. */
  usd: number;
}

export interface Standing extends Cap {
  total: Total;
  /** What counts against the cap: the cost, and unpriced tokens at the set rate. */
  used: number;
  /** The cap, or more once the person has said to go on. */
  limit: number;
}

const TITLES: Record<Cap['scope'], string> = { day: 'daily', session: 'session', run: 'run' };

const keyOf = ({ scope, name, usd }: Cap): string => `${scope} ${name} ${usd}`;

/** Holds model calls to the caps. The totals are the ledger's, so they take in other processes too. */
export class Budget {
  readonly ledger: Ledger;
  readonly #engine: Engine;
  readonly #told = new Set<string>();

  constructor(engine: Engine) {
    this.#engine = engine;
    this.ledger = new Ledger(engine.store);
  }

  /** With no cap set, which is the default for the conversation, this is empty and reads nothing. */
  standings({ payer, run }: Pick<Agent, 'payer' | 'run'>): Promise<Standing[]> {
    const { store, settings } = this.#engine;
    const { daily_usd, session_usd, run_usd } = settings.values.budget;
    const caps: Cap[] = [
      { scope: 'day', name: dayOf(), usd: daily_usd },
      { scope: 'session', name: payer, usd: session_usd },
      { scope: 'run', name: run, usd: run_usd },
    ];
    const standing = async (cap: Cap): Promise<Standing> => {
      const [total, [raised]] = await Promise.all([
        this.ledger.total(cap.scope, cap.name),
        store.query<{ usd: number }>(sql`SELECT usd FROM ceilings WHERE cap = ${keyOf(cap)}`),
      ]);
      return { ...cap, total, used: this.usedBy(total), limit: raised?.usd ?? cap.usd };
    };
    return Promise.all(caps.filter(({ name, usd }) => name && Number.isFinite(usd)).map(standing));
  }

  /** Returns once the agent may call a model. At a cap that takes the person's word. */
  async check(agent: Agent, signal?: AbortSignal): Promise<void> {
    const { reached, why } = await this.#reached(agent);
    if (!reached) return;
    const more = reached.usd || 1;
    const detail = `Going on allows ${this.#amount(more, reached.total)} more.`;
    const shared = `${keyOf(reached)} ${reached.limit}`;
    // A new day, a higher cap or a yes in another project ends the wait too.
    const isMoot = async (): Promise<boolean> => (await this.standings(agent)).every(({ used, limit }) => used < limit);
    const answer = await agent.ask({ kind: 'budget', why, detail }, { signal, shared, isMoot });
    if (answer?.choice === 'moot') return;
    if (answer?.choice !== 'once') {
      const next = answer ? 'The user chose to stop.' : `To go on, raise budget.${TITLES[reached.scope]}_usd.`;
      // Pi does not retry an error with these first words.
      throw new Error(`Out of budget. ${why} ${next} ${answer?.text ?? ''}`.trim());
    }
    await this.#engine.store.change(
      'spend',
      sql`INSERT INTO ceilings VALUES (${keyOf(reached)}, ${reached.used + more})
          ON CONFLICT DO UPDATE SET usd = excluded.usd WHERE usd = ${reached.limit}`,
    );
    await this.check(agent, signal);
  }

  /** For work in the background, which is not worth a question. */
  async refuseAtCap(agent: Agent): Promise<void> {
    const { reached, why } = await this.#reached(agent);
    if (reached) throw new Error(why);
  }

  /** What counts against a cap. Rounded, or ten calls at ten cents would come to less than a dollar. */
  usedBy({ usd, unpriced }: Total): number {
    return Number((usd + unpriced / this.#engine.settings.values.budget.tokens_per_usd).toFixed(9));
  }

  async charge(agent: Agent, charge: Omit<Charge, 'session' | 'run' | 'agent'>): Promise<void> {
    const { warnings } = this.#engine;
    agent.spent(charge.usd ?? 0, charge.input + charge.output + charge.cacheRead + charge.cacheWrite);
    try {
      const added = this.ledger.add({ ...charge, session: agent.payer, run: agent.run, agent: agent.name });
      const [, standings] = await Promise.all([added, this.standings(agent)]);
      for (const standing of standings.filter(({ used, limit }) => used >= WARNING_SHARE * limit)) {
        const share = Math.floor((100 * standing.used) / (standing.limit || standing.used));
        const whose = standing.scope === 'run' ? `${agent.name}'s` : 'The';
        const message = `${whose} ${TITLES[standing.scope]} cap is ${share}% used: ${this.describe(standing)}.`;
        this.#tellOnce(`${keyOf(standing)} ${standing.limit}`, message);
      }
    } catch (error) {
      if (!this.#told.has('fault')) warnings.add(`Spending is not being recorded: ${messageOf(error)}`);
      this.#told.add('fault');
    }
  }

  describe({ used, limit, total }: Standing): string {
    return `${this.#amount(used, total)} of ${this.#amount(limit, total)}`;
  }

  async #reached(agent: Agent): Promise<{ reached?: Standing; why: string }> {
    const reached = (await this.standings(agent)).find(({ used, limit }) => used >= limit);
    return { reached, why: reached ? `The ${TITLES[reached.scope]} cap is reached: ${this.describe(reached)}.` : '' };
  }

  /** In tokens where no call had a price, because dollars would be made up. */
  #amount(usd: number, { usd: paid, unpriced }: Total): string {
    const { tokens_per_usd } = this.#engine.settings.values.budget;
    return unpriced > 0 && paid === 0 ? `${formatTokens(usd * tokens_per_usd)} tokens` : formatDollars(usd);
  }

  #tellOnce(key: string, message: string): void {
    if (!this.#told.has(key)) this.#engine.warnings.add(message);
    this.#told.add(key);
  }
}
