import { basename, dirname } from 'node:path';
import { parallelLine, xargsCommand } from './batches.ts';
import { BUILTINS, changeFolder } from './builtins.ts';
import { changesOf } from './changes.ts';
import {
  deletedBy,
  interpreterSource,
  riskOfInterpreting,
  riskOfRunning,
  SHELLS,
  type Source,
  shellSource,
} from './code.ts';
import { databaseRisk, isDatabaseClient } from './databases.ts';
import { effectRisk } from './effects.ts';
import { readFind } from './find.ts';
import { gitRisk, workAfter } from './git.ts';
import { type Call, textOf, unknowable } from './inquiry.ts';
import { riskOfChanges } from './loss.ts';
import { downloadedFiles, networkRisk } from './network.ts';
import { outputOf } from './output.ts';
import { noteChangesReach, noteCodeReach, noteReachOfCall } from './reach.ts';
import { readsOnly } from './read-only.ts';
import type { Shell } from './state.ts';
import { table } from './table.ts';
import { derivedFrom, isKnown, leadingUnknown, soleUnknown, spellings, unknown, unknownsIn } from './unknown.ts';
import { unwrap, type Wrapped } from './wrappers.ts';

const SYSTEM_FOLDER = /^(\/usr(\/local)?|\/opt\/homebrew)?\/s?bin$/;

/** Follows a call, and returns what it would print. */
type Runner = (call: Call, shell: Shell) => string;

const textOfCall = ({ program, args }: Call): string => textOf([program, ...args]);

function codeOf({ inline, file }: Source, call: Call, shell: Shell): string | undefined {
  return inline ?? (file === undefined ? call.input : shell.inquiry.written.get(shell.locate(file)));
}

/** A program that runs no further command that can be seen. */
function runProgram(call: Call, shell: Shell): string {
  const { inquiry, missing } = shell;
  const workIsSaved = inquiry.work === 'saved';
  const scripts = isDatabaseClient(call)
    ? call.args.flatMap((arg) => inquiry.written.get(shell.locate(arg)) ?? [])
    : [];
  const source = interpreterSource(call);
  const code = source && codeOf(source, call, shell);
  const changes = [...changesOf(call), ...changesOf({ ...call, program: 'rimraf', args: deletedBy(code ?? '') })];
  inquiry.add(
    { text: textOfCall(call) },
    changes.length === 0 && readsOnly(call),
    async () =>
      (code ? riskOfInterpreting(code, call.input) : undefined) ??
      effectRisk(call) ??
      databaseRisk(call, scripts) ??
      networkRisk(call) ??
      (await gitRisk(call, workIsSaved)) ??
      (await riskOfChanges(changes, call.cwd, call.where, missing)),
  );
  noteReachOfCall(call, shell);
  noteChangesReach(changes, shell);
  if (code) noteCodeReach(code, shell);
  inquiry.work = workAfter(call, inquiry.work);
  BUILTINS.get(call.program)?.(call.args, shell, call.input);
  const output = outputOf(call, shell);
  for (const file of downloadedFiles(call)) inquiry.written.set(shell.locate(file), output);
  return output;
}

/** Has `inner` run shell code on behalf of the call. */
function runCode(code: string, call: Call, inner: Shell, input?: string): string {
  const outputs = spellings(code).map((text) => {
    const piece = soleUnknown(text);
    if (!piece) return inner.inquiry.follow(text, inner, input);
    inner.inquiry.add({ text: textOfCall(call), ...riskOfRunning(piece) }, false);
    inner.hasSourced = true;
    return unknown(text);
  });
  return outputs.join('');
}

function runShell(call: Call, shell: Shell): string {
  const source = shellSource(call);
  const code = source && codeOf(source, call, shell);
  if (!source || code === undefined) return runProgram(call, shell);
  if (source.file) shell.inquiry.add({ text: textOfCall(call) }, false);
  return runCode(code, call, shell.child(source.args), code === call.input ? undefined : call.input);
}

function runWrapped({ command, own, assignments, folder, matters }: Wrapped, call: Call, shell: Shell): string {
  if (matters) shell.inquiry.add({ text: textOfCall(call) }, false);
  noteReachOfCall({ ...call, args: own.filter((arg) => !assignments.includes(arg)) }, shell);
  const inner = call.program === 'command' || call.program === 'builtin' ? shell : shell.subshell();
  BUILTINS.get('export')?.(assignments, inner);
  if (folder) changeFolder(folder, inner);
  if (typeof command === 'string') return runCode(command, call, inner.child([]), call.input);
  // Packages are run by name and version: `npx vercel@latest`.
  return runWords(command.with(0, command[0]?.replace(/(?<=\w)@[\w.^~-]+$/, '') ?? ''), inner, call.input);
}

const RUNNERS: Map<string, Runner> = table<Runner>({
  [[...SHELLS].join(' ')]: runShell,
  eval: (call, shell) => runCode(call.args.join(' '), call, shell, call.input),
  'source .'(call, shell) {
    const [file = ''] = call.args;
    const code = codeOf(file === '/dev/stdin' ? { args: [] } : { file, args: [] }, call, shell);
    if (code !== undefined) return runCode(code, call, shell);
    shell.hasSourced = true;
    return runProgram(call, shell);
  },
  trap(call, shell) {
    const [code = '-'] = call.args.filter((arg) => arg !== '--');
    if (code[0] !== '-') shell.inquiry.atExit.set(call, () => runCode(code, call, shell));
    return '';
  },
  xargs(call, shell) {
    const { words, files } = xargsCommand(call);
    noteReachOfCall({ ...call, args: files }, shell);
    return runWords(words, shell.subshell());
  },
  parallel: (call, shell) => runCode(parallelLine(call), call, shell.child([])),
  find(call, shell) {
    const output = runProgram(call, shell);
    const { commands, item } = readFind(call);
    const outputs = commands.map(({ words, besideItem }) => {
      const inner = shell.subshell();
      if (besideItem) inner.cwd = derivedFrom(item, '.');
      return runWords(words, inner);
    });
    return outputs.length ? outputs.join('') : output;
  },
});

function runWords([name = '', ...args]: string[], shell: Shell, input?: string): string {
  const { inquiry } = shell;
  const run = (path: string): string => {
    const call = shell.call(basename(path), args, input);
    const piece = unknownsIn(call.program)[0];
    if (piece) {
      inquiry.add({ text: textOfCall(call), ...riskOfRunning(leadingUnknown(path) ?? piece) }, false);
      return unknown(path);
    }
    if (path.includes('/') && !SYSTEM_FOLDER.test(dirname(path))) inquiry.readsOnly = false;
    const script = path.includes('/') ? inquiry.written.get(shell.locate(path)) : undefined;
    if (script && /^#!.*\b(ba|z|da)?sh\b|^(?!#!)/.test(script) && (isKnown(script) || leadingUnknown(script)?.kind)) {
      inquiry.add({ text: textOfCall(call) }, false);
      return runCode(script, call, shell.child([path, ...args]), input);
    }
    const wrapped = unwrap(call.program, args);
    return wrapped ? runWrapped(wrapped, call, shell) : (RUNNERS.get(call.program) ?? runProgram)(call, shell);
  };
  inquiry.spendWords(1 + args.length / 4);
  return inquiry.nested(() => spellings(name).filter(Boolean).map(run).join(''));
}

/** Judges a simple command, given as its expanded words, and returns what it would print. */
export function runCommand(words: string[], shell: Shell, input?: string): string {
  const [name = '', ...args] = words;
  const { inquiry, callers } = shell;
  const body = shell.functions.get(name);
  if (!body) return runWords(words, shell, input);
  if (callers.includes(name)) {
    inquiry.add(
      { text: textOf(words), ...unknowable(`The function ${name} calls itself, so it cannot be followed.`) },
      false,
    );
    return unknown(name);
  }
  const outerArgs = shell.get('@');
  inquiry.atExit.delete(body);
  shell.callers = [...callers, name];
  shell.set('@', args);
  const output = inquiry.follow(body, shell, input);
  shell.callers = callers;
  shell.set('@', outerArgs);
  return output;
}
