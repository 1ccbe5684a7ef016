import { type AndOr, type Command, type For, forEachChild, type If, parse, type Select, type SyntaxNode } from 'unbash';
import { noteFileTest } from './builtins.ts';
import { runCommand } from './command.ts';
import { unknowable } from './inquiry.ts';
import { redirected } from './redirects.ts';
import type { Shell } from './state.ts';
import { oneOf, unknown } from './unknown.ts';
import { assign, expandWhole, expandWord } from './words.ts';

/** A longer loop is followed once, with its variable standing for any of the words. */
const MOST_ROUNDS = 32;

function followCommand(command: Command, shell: Shell, input?: string): string {
  const words = [...(command.name ? [command.name] : []), ...command.args].flatMap((arg) => {
    if (arg.type === 'Word') return expandWord(arg, shell, input);
    assign(arg, shell, input);
    return [arg.value.type === 'Word' ? `${arg.name}=${shell.get(arg.name)[0]}` : arg.name];
  });
  const assignments = command.prefix.filter((item) => item.type === 'Assignment');
  // Leading assignments last for the one command, but `IFS= read line` must still set its variable.
  const isScoped = assignments.length > 0 && words.length > 0 && !['read', 'cd'].includes(words[0] ?? '');
  const scope = isScoped ? shell.subshell() : shell;
  for (const assignment of assignments) {
    assign(assignment, scope, input);
    if (isScoped) scope.exported.add(assignment.name);
  }
  return redirected(command.redirects, shell, input, (fed) =>
    words.length ? runCommand(words, scope, fed) : (fed ?? ''),
  );
}

/** The shell in which the code that depends on the last command's success, or failure, would run. */
function branch(shell: Shell, succeeded: boolean): Shell {
  const inner = shell.subshell();
  if (shell.tested?.negated === succeeded) inner.missing = [...shell.missing, shell.tested.path];
  return inner;
}

function followAndOr({ commands, operators }: AndOr, shell: Shell, input?: string): string {
  const { missing } = shell;
  const outputs = commands.map((command, index) => {
    if (operators[index - 1] !== '||') {
      if (index > 0 && shell.tested?.negated) shell.missing = [...missing, shell.tested.path];
      return follow(command, shell, input);
    }
    const fallback = branch(shell, false);
    const output = follow(command, fallback, input);
    shell.merge([shell, fallback]);
    return output;
  });
  shell.missing = missing;
  return operators.includes('||')
    ? oneOf('$(…)', outputs.map((output) => output.trimEnd()).filter(Boolean))
    : outputs.join('');
}

function followBranches(branches: [SyntaxNode | undefined, Shell][], shell: Shell, input?: string): string {
  const outputs = branches.map(([body, inner]) => (body ? follow(body, inner, input).trimEnd() : ''));
  shell.merge(branches.map(([, inner]) => inner));
  return oneOf('$(…)', outputs);
}

function followIf(node: If, shell: Shell, input?: string): string {
  const branches = [node, ...node.elif].map(({ clause, then }): [SyntaxNode, Shell] => {
    follow(clause, shell, input);
    return [then, branch(shell, true)];
  });
  return followBranches([...branches, [node.else, branch(shell, false)]], shell, input);
}

function followFor({ name, wordlist, body }: For | Select, shell: Shell, input?: string): string {
  const words = wordlist?.flatMap((word) => expandWord(word, shell)) ?? shell.get('@');
  const rounds = words.length > MOST_ROUNDS || words.length === 0 ? [oneOf(`$${name.value}`, words)] : words;
  return rounds
    .map((word) => {
      shell.set(name.value, [word]);
      return follow(body, shell, input);
    })
    .join('');
}

function followNode(node: SyntaxNode, shell: Shell, input?: string): string {
  const { inquiry } = shell;
  switch (node.type) {
    case 'Command':
      shell.tested = undefined;
      return followCommand(node, shell, input);
    case 'Statement': {
      const output = follow(node.command, node.background ? shell.subshell() : shell, input);
      [shell.cwd, shell.staysIn] = [shell.staysIn ?? shell.cwd, undefined];
      return output;
    }
    case 'Pipeline': {
      let piped = input;
      for (const command of node.commands)
        piped = follow(command, node.operators.length ? shell.subshell() : shell, piped);
      if (shell.tested && node.prefixes.some(({ type }) => type === 'Negation'))
        shell.tested.negated = !shell.tested.negated;
      return piped ?? '';
    }
    case 'AndOr':
      return followAndOr(node, shell, input);
    case 'If':
      return followIf(node, shell, input);
    case 'Case':
      follow(node.word, shell);
      return followBranches(
        [...node.items, undefined].map((item) => [item, shell.subshell()]),
        shell,
        input,
      );
    case 'For':
    case 'Select':
      return followFor(node, shell, input);
    case 'Subshell':
    case 'Coproc':
      return follow(node.body, shell.subshell(), input);
    case 'Redirected':
      return redirected(node.redirects, shell, input, (fed) => follow(node.command, shell, fed));
    case 'Function':
      shell.functions.set(node.name.value, node.body);
      inquiry.atExit.set(node.body, () => follow(node.body, shell.child([node.name.value, unknown('$1')])));
      return '';
    case 'TestUnary':
      noteFileTest([node.operator, expandWhole(node.operand, shell)], shell);
      return '';
    case 'TestNot':
      follow(node.operand, shell);
      if (shell.tested) shell.tested.negated = node.negations.length % 2 === 1;
      return '';
    case 'Word':
      expandWhole(node, shell);
      return '';
    default: {
      let output = '';
      forEachChild(node, (child) => {
        output += follow(child, shell, input);
      });
      if (node.type === 'TestLogical') shell.tested = undefined;
      return output;
    }
  }
}

/** Goes through code in the order that the shell would, and returns what is known of its output. */
export function follow(code: SyntaxNode | string, shell: Shell, input?: string): string {
  const { inquiry } = shell;
  inquiry.spendText(typeof code === 'string' ? code.length : 32);
  const node = typeof code === 'string' ? parse(code) : code;
  if (node.type === 'Script' && node.errors?.length) {
    const risk = unknowable('It does not parse as a shell command, so what it would do is unknown.');
    inquiry.add({ text: inquiry.line, ...risk }, false);
  }
  const output = inquiry.nested(() => followNode(node, shell, input));
  inquiry.spendText(output.length / 8);
  return output;
}
