import { Type } from 'typebox';
import { action } from '../engine/actions/action.ts';
import { describeAsk } from '../engine/asks/report.ts';
import { KiB } from '../engine/text/units.ts';

const kind = 'asking the user';

const OUTCOMES: Record<string, string> = { once: 'allowed once', always: 'always allowed', deny: 'denied' };

export const ask_user = action({
  name: 'ask_user',
  title: 'Put a question in the inbox',
  description:
    'Ask the user a question and wait for the answer. Use it for a decision that is theirs, not for permission to use a tool.',
  input: {
    question: Type.String({
      description: 'The question, with what is needed to answer it',
      minLength: 1,
      maxLength: 16 * KiB,
    }),
    options: Type.Optional(
      Type.Array(Type.String({ maxLength: KiB }), {
        description: 'Answers to choose from; the user may give another',
        maxItems: 9,
      }),
    ),
  },
  risk: 'read',
  tool: 'searchable',
  kind,
  async run({ question, options }, { engine, caller, signal, progress }) {
    const agent = caller.kind === 'agent' ? caller.agent : engine.agents.of(undefined);
    const answer = await agent.ask({ kind: 'question', why: question, detail: '', options }, { signal, progress });
    if (!answer) throw new Error('Nobody is here to answer. Decide for yourself, and say what you assumed.');
    if (answer.choice === 'deny') throw new Error(`The user would rather not answer. ${answer.text}`.trim());
    return { answer: answer.text };
  },
  text: ({ answer }) => answer,
});

export const ask_list = action({
  name: 'ask_list',
  title: 'Open the inbox',
  description: 'List the asks that wait for an answer, in every project.',
  input: {},
  risk: 'read',
  tool: 'none',
  kind,
  slash: { name: 'inbox' },
  run: async (_, { engine }) => ({ items: await engine.inbox.list() }),
  text: ({ items }) => items.map(describeAsk).join('\n\n') || 'Nothing is waiting for you.',
});

export const ask_answer = action({
  name: 'ask_answer',
  title: 'Answer an ask',
  description: 'Answer an ask. Each is answered once. No agent can call this.',
  input: {
    id: Type.Integer({ description: 'The id from ask_list' }),
    answer: Type.String({ description: "`once`, `always` or `deny`. For a question, the reply or an option's number" }),
    reason: Type.Optional(Type.String({ description: 'With `deny`: why, for the model' })),
  },
  risk: 'irreversible',
  tool: 'none',
  kind,
  slash: {
    name: 'answer',
    parse(typed) {
      const [, id, answer] = /^(\d+)\s+(.+)$/s.exec(typed) ?? [];
      if (!id) throw new Error('Write /answer ID ANSWER. /inbox shows what is waiting.');
      return { id: Number(id), answer };
    },
  },
  async run({ id, answer: words, reason }, { engine }) {
    const { ask, answer } = await engine.inbox.answer(id, words, reason);
    return { id, answer: answer.choice, waiting: ask.waiting };
  },
  text: ({ id, answer, waiting }) =>
    `Ask ${id}: ${OUTCOMES[answer] ?? 'answered'}.${waiting ? '' : ' Its asker has gone, and will hear when its session is next open.'}`,
});

export const rule_list = action({
  name: 'rule_list',
  title: 'Show what is always allowed here',
  description: 'List what has been answered with "always" in this project.',
  input: {},
  risk: 'read',
  tool: 'none',
  kind,
  slash: { name: 'rules' },
  run: async (_, { engine }) => ({ items: await engine.gate.savedRules() }),
  text: ({ items }) =>
    items.map(({ id, text, risk }) => `${id}. ${text}\n   ${risk}`).join('\n') ||
    'Nothing has been answered with "always" here.',
});

export const rule_delete = action({
  name: 'rule_delete',
  title: 'Take back an "always"',
  description: 'Take back an "always", so that the step asks again.',
  input: { id: Type.Integer({ description: 'The id from rule_list' }) },
  risk: 'write',
  tool: 'none',
  kind,
  run: ({ id }, { engine }) => engine.gate.forget(id),
  text: ({ text }) => `This asks again: ${text}`,
});
