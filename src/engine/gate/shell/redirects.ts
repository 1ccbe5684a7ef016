import { resolve } from 'node:path';
import type { Redirection } from 'unbash';
import { type Change, riskOfChanges } from './loss.ts';
import { isDiscarded } from './places.ts';
import { noteReach } from './reach.ts';
import type { Shell } from './state.ts';
import { shown } from './unknown.ts';
import { expandHereDoc, expandWhole, expandWord } from './words.ts';

function noteWrite(word: string, action: Change['action'], shell: Shell): void {
  const { inquiry, cwd, missing } = shell;
  const path = shell.locate(word);
  const text = `write ${path[0] === '/' ? resolve(shown(path)) : shown(path)}`;
  inquiry.add({ text }, false, () => riskOfChanges([{ word, action }], cwd, inquiry.where, missing));
}

/** Judges the redirections around `run`, and returns the output that they let through. */
export function redirected(
  redirects: readonly Redirection[],
  shell: Shell,
  piped: string | undefined,
  run: (input: string | undefined) => string,
): string {
  const { written } = shell.inquiry;
  let input = piped;
  let sink: { path: string; appends: boolean } | undefined;
  for (const redirect of redirects) {
    if (redirect.type === 'HereDoc') input = expandHereDoc(redirect, shell);
    else if (!redirect.target) continue;
    else if (redirect.type === 'HereString') input = expandWhole(redirect.target, shell);
    else {
      const { operator, descriptor, target } = redirect;
      const word = expandWord(target, shell, piped).join(' ');
      if (!word || (operator.endsWith('&') && /^(\d+-?|-)$/.test(word))) continue;
      const path = shell.locate(word);
      noteReach(word, shell);
      if (operator === '<' || operator === '<&') {
        input = written.get(path);
        continue;
      }
      const appends = operator.endsWith('>>');
      if (descriptor?.type !== 'FileDescriptor' || descriptor.value === 1) sink = { path, appends };
      const isPipe = target.parts?.[0]?.type === 'ProcessSubstitution';
      if (!isPipe && !isDiscarded(path)) noteWrite(word, appends ? 'append' : 'overwrite', shell);
    }
  }
  const output = run(input);
  if (!sink || sink.path === '/dev/stdout') return output;
  if (!isDiscarded(sink.path)) written.set(sink.path, (sink.appends ? (written.get(sink.path) ?? '') : '') + output);
  return '';
}
