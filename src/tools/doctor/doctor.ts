import { action } from '../../engine/actions/action.ts';
import type { Finding } from './checks.ts';

const MARKS: Record<Finding['status'], string> = { ok: '✓', warning: '!', error: '✗' };

export const doctor = action({
  name: 'doctor',
  title: 'Check the set-up',
  description: 'Check what works, what is missing, and which command mends it.',
  input: {},
  risk: 'read',
  tool: 'none',
  kind: 'set-up',
  slash: { name: 'doctor' },
  async run(_, { engine }) {
    const { examine } = await import('./checks.ts');
    const items = await examine(engine);
    return { ok: items.every(({ status }) => status !== 'error'), items };
  },
  text({ items }) {
    const width = Math.max(...items.map(({ name }) => name.length));
    const lines = items.flatMap(({ name, status, detail, fix }) => [
      `${MARKS[status]} ${name.padEnd(width)}  ${detail}`,
      ...(fix ? [`  ${' '.repeat(width)}  → ${fix}`] : []),
    ]);
    return lines.join('\n');
  },
});
