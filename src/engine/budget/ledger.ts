import type { Feed } from '../feeds/feed.ts';
import { sql } from '../store/sql.ts';
import type { Store } from '../store/store.ts';
import { counted, formatDollars, formatTokens } from '../text/units.ts';

export interface Charge {
  session: string;
  /** Empty for a call that is part of no run. */
  run: string;
  agent: string;
  model: string;
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
  /** Undefined for a model with no price. */
  usd: number | undefined;
}

export interface Total {
  calls: number;
  tokens: number;
  usd: number;
  /** Tokens of models with no price, less those read from a cache. */
  unpriced: number;
}

export const GROUPINGS = ['day', 'model', 'session', 'run', 'agent'] as const;
export type Grouping = (typeof GROUPINGS)[number];

export interface Line extends Total {
  name: string;
}

const TOTALS = `count(*) AS calls, total(input + output + cache_read + cache_write) AS tokens,
                total(usd) AS usd, total(unpriced) AS unpriced`;
const MOST_LINES = 50;

/** The local date, which is what "today" means to a person. */
export function dayOf(time = new Date()): string {
  return new Date(time.getTime() - time.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

/** What every model call of every process has cost. */
export class Ledger {
  readonly #store: Store;

  constructor(store: Store) {
    this.#store = store;
  }

  async add({ session, run, agent, model, input, output, cacheRead, cacheWrite, usd }: Charge): Promise<void> {
    const unpriced = usd === undefined ? input + output + cacheWrite : 0;
    await this.#store.change(
      'spend',
      sql`INSERT INTO spend VALUES (${Date.now()}, ${dayOf()}, ${session}, ${run}, ${agent}, ${model},
          ${input}, ${output}, ${cacheRead}, ${cacheWrite}, ${usd ?? 0}, ${unpriced})`,
    );
  }

  async total(grouping: Grouping, name: string, day?: string): Promise<Total> {
    const [total] = await this.#store.query<Total>({
      sql: `SELECT ${TOTALS} FROM spend WHERE ${grouping} = ? ${day ? 'AND day = ?' : ''}`,
      values: day ? [name, day] : [name],
    });
    return total as Total;
  }

  /** The latest first. */
  lines(grouping: Grouping, sinceDay: string): Promise<Line[]> {
    return this.#store.query({
      sql: `SELECT ${grouping} AS name, ${TOTALS} FROM spend WHERE day >= ? AND ${grouping} != ''
            GROUP BY ${grouping} ORDER BY max(at) DESC LIMIT ${MOST_LINES}`,
      values: [sinceDay],
    });
  }

  today(): Feed<Total | undefined> {
    const spent = this.#store.watch('spend', () => this.total('day', dayOf()));
    return {
      subscribe: (reader, paceMs) => {
        let timer: NodeJS.Timeout | undefined;
        const stop = spent.subscribe((total) => {
          clearTimeout(timer);
          const untilMidnight = new Date().setHours(24, 0, 1, 0) - Date.now();
          if (total?.calls) timer = setTimeout(() => this.#store.bells.ring('spend'), untilMidnight).unref();
          return reader(total);
        }, paceMs);
        return () => {
          stop();
          clearTimeout(timer);
        };
      },
    };
  }
}

/** Dollars, or tokens where nothing had a price. */
export const costOf = ({ usd, tokens }: Pick<Total, 'usd' | 'tokens'>): string =>
  usd || !tokens ? formatDollars(usd) : `${formatTokens(tokens)} tokens`;

export function describeTotal({ calls, tokens, usd, unpriced }: Total): string {
  const cost = usd || !unpriced ? formatDollars(usd) : 'no price';
  return `${cost}, ${formatTokens(tokens)} tokens, ${counted(calls, 'call')}`;
}
