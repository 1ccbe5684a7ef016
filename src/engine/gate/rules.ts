import { homedir } from 'node:os';
import type { Settings } from '../settings/schema.ts';
import type { Step } from './step.ts';

export type Verdict = { ruling: 'allow' } | { ruling: 'ask' | 'deny'; why: string };

/** `*` stands for anything. Not a regular expression, which a long command could keep busy for ever. */
function fits(pattern: string, text: string): boolean {
  const [first = '', ...parts] = pattern.split('*');
  const last = parts.pop();
  if (last === undefined) return text === first;
  let at = first.length;
  for (const part of parts) {
    at = text.indexOf(part, at);
    if (at < 0) return false;
    at += part.length;
  }
  return text.startsWith(first) && text.endsWith(last) && text.length - last.length >= at;
}

/** How the user's rules and the step's own risk decide it. Paths may be written from the project or from `~`. */
export function verdictOn({ text, risk }: Step, rules: Settings['approvals'], root: string): Verdict {
  const spellings = [text, text.replaceAll(` ${root}/`, ' '), text.replaceAll(` ${homedir()}/`, ' ~/')];
  const closest = (patterns: string[], whole = false): string | undefined =>
    patterns
      .map((pattern) => pattern.replace(/\s+/g, ' '))
      .filter((pattern) => {
        const forms = whole ? [pattern] : [pattern, `${pattern} *`];
        return spellings.some((spelling) => forms.some((form) => fits(form, spelling) || form === `${spelling} *`));
      })
      .sort((a, b) => b.length - a.length)[0];

  const deny = closest(rules.deny);
  if (deny) return { ruling: 'deny', why: `The user's rule "${deny}" forbids: ${text}` };
  // `git push` allows a push to anywhere, but only `git push *` or the very command allows a forced one.
  const [allow, ask] = [closest(rules.allow, risk !== undefined), closest(rules.ask)];
  if (allow && allow.length > (ask?.length ?? 0)) return { ruling: 'allow' };
  if (risk) return { ruling: 'ask', why: risk };
  return ask ? { ruling: 'ask', why: `Your rule "${ask}" asks before: ${text}` } : { ruling: 'allow' };
}
