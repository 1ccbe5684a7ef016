import { dirname } from 'node:path';
import { type Assignment, type HereDoc, parse, type Word, type WordPart } from 'unbash';
import { braceAlternatives } from './braces.ts';
import { expandParameter } from './parameters.ts';
import type { Shell } from './state.ts';
import { fresh, renamed, unknown, wildcard } from './unknown.ts';

/** The fields of an unquoted expansion, whose wildcards take effect. */
export const splitFields = (text: string): string[] =>
  text.split(/[ \t\n]+/).map((field) => field.replace(/[*?]/g, wildcard));

function withTilde({ text, value }: { text: string; value: string }, shell: Shell): string {
  const [whole, start, user] = /^(\w+=)?~([\w+-]*)(?=\/|$)/.exec(text) ?? [];
  if (whole === undefined) return value;
  const named = (): string => (user === 'root' ? '/root' : `${dirname(shell.home)}/${user}`);
  const folder = user === '+' ? shell.cwd : user === '-' ? shell.get('OLDPWD')[0] : user ? named() : shell.home;
  return `${start ?? ''}${folder ?? unknown(whole)}${value.slice(whole.length)}`;
}

/** Follows any command in the part, and returns its values: several for an array. */
function valuesOf(part: WordPart, shell: Shell, input?: string): string[] {
  const { follow, written } = shell.inquiry;
  switch (part.type) {
    case 'SimpleExpansion':
      return /^\$[@*]/.test(part.text) ? shell.get('@') : shell.get(part.text.slice(1)).slice(0, 1);
    case 'ParameterExpansion':
      return shell.inquiry.nested(() => expandParameter(part, shell, (word) => expandWhole(word, shell)));
    case 'CommandExpansion':
      return [renamed(follow(part.script ?? '(', shell.subshell(), input).trimEnd(), part.text)];
    case 'ProcessSubstitution': {
      const name = fresh(part.text);
      written.set(shell.locate(name), follow(part.script ?? '(', shell.subshell(), input));
      return [name];
    }
    case 'ArithmeticExpansion':
      if (part.expression) follow(part.expression, shell);
      return [fresh(part.text)];
    case 'DoubleQuoted':
    case 'LocaleString':
      return [part.parts.map((inner) => valuesOf(inner, shell, input).join(' ')).join('')];
    case 'Glob':
    case 'ExtendedGlob':
    case 'BraceExpansion':
      for (const inner of part.parts ?? []) valuesOf(inner, shell);
      return [part.text];
    default:
      return [part.value];
  }
}

function expandParts(word: Word, shell: Shell, split: boolean, input?: string): string[] {
  const fields: (string | undefined)[] = [undefined];
  const append = (values: string[], keepEmpty = true): void => {
    for (const [index, value] of values.entries()) {
      shell.inquiry.spendText(value.length);
      if (index > 0) fields.push(undefined);
      if (value || keepEmpty) fields[fields.length - 1] = (fields.at(-1) ?? '') + value;
    }
  };
  if (!word.parts) append([withTilde(word, shell)]);
  for (const [index, part] of word.parts?.entries() ?? []) {
    if (part.type === 'Literal') append([index === 0 ? withTilde(part, shell) : part.value]);
    else if (part.type === 'DoubleQuoted') {
      if (!part.text.includes('@')) append(['']);
      for (const inner of part.parts) append(valuesOf(inner, shell, input));
    } else {
      const values = valuesOf(part, shell, input);
      if (!split || part.type.endsWith('Quoted')) append(values);
      else if (part.type.endsWith('Glob')) append([wildcard(part.type === 'Glob' ? part.text : '*')]);
      else append(splitFields(values.join(' ')), false);
    }
  }
  return fields.filter((field) => field !== undefined);
}

/** The arguments that a word becomes. Wildcards stay in them as unknowns, to be matched when it matters. */
export function expandWord(word: Word, shell: Shell, input?: string): string[] {
  const { inquiry } = shell;
  const parts = word.parts ?? [];
  const at = parts.findIndex(({ type }) => type === 'BraceExpansion');
  if (at < 0) {
    const fields = expandParts(word, shell, true, input);
    inquiry.spendWords(fields.length || 1);
    return fields;
  }
  const texts = parts.map(({ text }) => text);
  return braceAlternatives(texts[at] as string).flatMap((alternative) => {
    const source = `: ${texts.with(at, alternative).join('')}`;
    inquiry.spendText(16 * source.length);
    const command = parse(source).commands[0]?.command;
    const args = command?.type === 'Command' ? command.args : [];
    return args.flatMap((arg) => (arg.type === 'Word' ? inquiry.nested(() => expandWord(arg, shell)) : []));
  });
}

/** A word in a place where it is neither split nor matched against files. */
export const expandWhole = (word: Word, shell: Shell, input?: string): string =>
  expandParts(word, shell, false, input).join(' ');

export function expandHereDoc({ body, delimiter }: HereDoc, shell: Shell): string {
  if (body.parts) return body.parts.map((part) => valuesOf(part, shell).join(' ')).join('');
  return delimiter?.quoted ? body.text : body.text.replace(/\\([$`\\])/g, '$1');
}

export function assign({ name, value, append, index }: Assignment, shell: Shell, input?: string): void {
  if (index) expandWhole(index, shell);
  const before = append || index ? shell.get(name) : [];
  if (value.type === 'ArrayValue') {
    shell.set(name, [...before, ...value.elements.flatMap((element) => expandWord(element, shell))]);
  } else {
    const text = expandWhole(value, shell, input);
    shell.inquiry.spendText(before[0]?.length ?? 0);
    shell.set(name, index ? [...before, text] : [(before[0] ?? '') + text]);
  }
}
