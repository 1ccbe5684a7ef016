import { Type } from 'typebox';
import { action } from '../../engine/actions/action.ts';
import { choice } from '../../engine/actions/choice.ts';
import { SCRATCHPAD, scratchpadIn } from '../../engine/agents/scratchpad.ts';
import { refuseSecrets } from './shared.ts';

const LONGEST = 8000;

export const scratchpad = action({
  name: 'scratchpad',
  title: "Show this conversation's scratchpad",
  description:
    "Read or change this conversation's working notes, such as a plan or a to-do list. They survive compaction word for word.",
  input: {
    action: Type.Optional(choice(['read', 'append', 'write', 'clear'], '`append` if there is text, else `read`')),
    text: Type.Optional(Type.String({ description: 'What to append or write', maxLength: LONGEST })),
  },
  risk: 'write',
  tool: 'searchable',
  kind: 'a scratchpad',
  slash: {
    name: 'scratchpad',
    parse: (text) => (/^(read|clear)?$/.test(text) ? { action: text || 'read' } : { text }),
  },
  run({ text = '', action = text ? 'append' : 'read' }, call) {
    const { caller, engine } = call;
    const entries = (caller.kind === 'agent' ? caller.agent : engine.agents.conversation)?.session?.sessionManager;
    if (!entries) throw new Error('A scratchpad belongs to a conversation, and this call has none.');
    const before = scratchpadIn(entries.getBranch());
    if (action === 'read') return { text: before };
    if (action !== 'clear' && !text.trim()) throw new Error(`${action} needs text.`);
    refuseSecrets(call, text);
    const after = { append: `${before}\n${text}`.trim(), write: text, clear: '' }[action];
    if (after.length > LONGEST)
      throw new Error(`The scratchpad holds ${LONGEST} characters. Write a shorter version of it.`);
    entries.appendCustomEntry(SCRATCHPAD, after);
    return { text: after };
  },
  text: ({ text }) => text || 'The scratchpad is empty.',
});
