import { oneLine, spelledOut } from '../text/escapes.ts';
import type { Ask } from './ask.ts';

const LONGEST_HEADLINE = 300;

/** What an ask is about, in one line. */
export function subjectOf({ format, detail, why, always }: Ask): string {
  const subject = format === 'command' ? detail : format === 'diff' ? (always?.[0]?.text ?? why) : why;
  return oneLine(spelledOut(subject.slice(0, LONGEST_HEADLINE)));
}

export const headlineOf = (ask: Ask): string => `${oneLine(ask.asker)} · ${subjectOf(ask)}`;

export function describeAsk({ id, asker, why, detail, kind, always, options = [] }: Ask): string {
  const answers = kind === 'question' ? 'ANSWER' : `once${always ? ' | always' : ''} | deny REASON`;
  const lines = [
    `Ask ${id}, from ${asker}: ${why}`,
    ...(detail ? detail.split('\n').map((line) => `  ${line}`) : []),
    ...options.map((option, index) => `  ${index + 1}. ${option}`),
    `/answer ${id} ${answers}`,
  ];
  return spelledOut(lines.join('\n'));
}
