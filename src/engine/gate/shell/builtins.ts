import { resolve } from 'node:path';
import { entryAt } from './glob.ts';
import { Options } from './options.ts';
import type { Shell } from './state.ts';
import { table } from './table.ts';
import { isKnown, oneOf, renamed, soleUnknown, unknown } from './unknown.ts';

export function changeFolder(word: string, shell: Shell): void {
  const path = shell.locate(word);
  shell.variables.set('OLDPWD', [shell.cwd]);
  shell.cwd = path[0] === '/' ? resolve(path) : path;
}

function cd(args: string[], shell: Shell): void {
  const [word = shell.home] = new Options(args).operands;
  const from = shell.cwd;
  changeFolder(word === '-' ? (shell.get('OLDPWD')[0] ?? unknown('$OLDPWD')) : word, shell);
  // In `cd typo; rm -rf *`, the `rm` runs where the shell was. An earlier write may have made the folder, though.
  if (shell.inquiry.readsOnly && isKnown(shell.cwd) && !entryAt(shell.cwd)) shell.staysIn ??= from;
}

export function noteFileTest(args: string[], shell: Shell): void {
  const negated = args[0] === '!';
  const [operator = '', word, ...rest] = args.slice(Number(negated)).filter((arg) => arg !== ']');
  const testsOneFile = /^-[efds]$/.test(operator) && word && rest.length === 0;
  shell.tested = testsOneFile ? { path: shell.locate(word), negated } : undefined;
}

function declare(args: string[], shell: Shell, exports: boolean): void {
  for (const arg of new Options(args).operands) {
    const [, name, value] = /^(\w+)(?:=(.*))?$/s.exec(arg) ?? [];
    if (name) shell.set(name, value === undefined ? shell.get(name) : [value], exports);
    else shell.hasSourced = true;
  }
}

function read(args: string[], shell: Shell, input = unknown('')): void {
  const options = new Options(args, '-a -d -n -N -p -t -u');
  const variables = [...options.operands, ...options.values('-a')];
  for (const name of variables) {
    const source = `$${name}`;
    const line = soleUnknown(input) ? renamed(input, source) : oneOf(source, input.trim().split('\n'));
    shell.set(name, [variables.length === 1 ? line : unknown(source)]);
  }
}

/** The commands that change what the shell knows. */
export const BUILTINS: Map<string, (args: string[], shell: Shell, input?: string) => void> = table({
  cd,
  pushd(args, shell) {
    shell.pushed = [...shell.pushed, shell.cwd];
    cd(args, shell);
  },
  popd(_, shell) {
    shell.cwd = shell.pushed.at(-1) ?? shell.cwd;
    shell.pushed = shell.pushed.slice(0, -1);
  },
  export: (args, shell) => declare(args, shell, true),
  'declare typeset local readonly': (args, shell) => declare(args, shell, new Options(args).has('-x')),
  read,
  'mapfile readarray': (args, shell, input) => read(args.slice(-1), shell, input),
  unset(args, shell) {
    for (const name of new Options(args).operands) shell.set(name, []);
  },
  set(args, shell) {
    if (args[0] === '--') shell.set('@', args.slice(1));
  },
  shift: ([count = '1'], shell) => shell.set('@', shell.get('@').slice(Number(count))),
  printf([option, name], shell) {
    if (option === '-v' && name) shell.set(name, [unknown(`$${name}`)]);
  },
  'test [': noteFileTest,
});
