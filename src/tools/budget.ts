import { Type } from 'typebox';
import { action } from '../engine/actions/action.ts';
import { dayOf, describeTotal, GROUPINGS, type Grouping, type Line } from '../engine/budget/ledger.ts';
import { DAY_MS } from '../engine/text/units.ts';

export const budget_status = action({
  name: 'budget_status',
  title: 'Show spending and caps',
  description: 'Show tokens and cost by day, model, session, run and agent, and how much of each cap is used.',
  input: {
    days: Type.Optional(
      Type.Integer({ description: 'How many days to go back; 30 by default', minimum: 1, maximum: 3660 }),
    ),
  },
  risk: 'read',
  tool: 'none',
  kind: 'budget',
  slash: { name: 'budget' },
  async run({ days = 30 }, { engine: { budget, agents, settings } }) {
    const payer = agents.conversation?.payer ?? '';
    const since = dayOf(new Date(Date.now() - (days - 1) * DAY_MS));
    const lines = await Promise.all(GROUPINGS.map(async (name) => [name, await budget.ledger.lines(name, since)]));
    const standings = await budget.standings({ payer, run: '' });
    const { run_usd } = settings.values.budget;
    return {
      today: await budget.ledger.total('day', dayOf()),
      session: payer ? await budget.ledger.total('session', payer) : null,
      caps: standings.map((standing) => {
        const { scope, used, limit } = standing;
        return { scope, used, limit, text: budget.describe(standing) };
      }),
      runCap: Number.isFinite(run_usd) ? run_usd : null,
      by: Object.fromEntries(lines) as Record<Grouping, Line[]>,
    };
  },
  text: ({ today, session, caps, by }) =>
    [
      `Today: ${describeTotal(today)}`,
      ...(session ? [`This session: ${describeTotal(session)}`] : []),
      ...caps.map(({ scope, text }) => `Cap for the ${scope}: ${text}`),
      ...by.model.map((line) => `${line.name}: ${describeTotal(line)}`),
    ].join('\n'),
});
