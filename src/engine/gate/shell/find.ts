import { basename } from 'node:path';
import { globRegExp } from './glob.ts';
import type { Call } from './inquiry.ts';
import { names } from './table.ts';
import { shown, unknown } from './unknown.ts';

const RUNS = names('-exec -execdir -ok -okdir');
const WRITES = names('-fprint -fprint0 -fprintf -fls');
const ACTS = names('-print -print0 -printf -ls -delete');
const TAKES_VALUE =
  /^-(i?(name|path|wholename|regex|lname)|x?type|m(ax|in)depth|[acm](time|min)|[ac]?newer\w*|size|perm|user|group|[ug]id|links|inum|samefile|printf|regextype|fstype)$/;

export interface Find {
  /** Stands for each file that it finds. */
  item: string;
  commands: { words: string[]; besideItem: boolean }[];
  deletes: boolean;
  writes: string[];
}

export function readFind({ args, cwd }: Call): Find {
  const rest = args.slice(
    Math.max(
      0,
      args.findIndex((arg) => !/^-([HLPEx]|O\d)$/.test(arg)),
    ),
  );
  const count = rest.findIndex((arg) => /^[-(!]/.test(arg));
  const starts = rest.splice(0, count < 0 ? rest.length : count);
  const [tests, writes, commands]: [string[], string[], Find['commands']] = [[], [], []];
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    if (RUNS.has(word)) {
      const end = rest.findIndex((arg, index) => arg === ';' || (arg === '+' && rest[index - 1] === '{}'));
      commands.push({ words: rest.splice(0, end < 0 ? rest.length : end), besideItem: word.endsWith('dir') });
      rest.shift();
      tests.push('-print');
    } else if (WRITES.has(word)) writes.push(rest.shift() ?? '');
    else tests.push(word, ...(TAKES_VALUE.test(word) ? [shown(rest.shift() ?? '')] : []));
  }
  const item = unknown('{}', { listing: { cwd, starts: starts.length ? starts : ['.'], tests } });
  for (const command of commands) command.words = command.words.map((word) => word.replaceAll('{}', item));
  return { item, commands, deletes: tests.includes('-delete'), writes };
}

export interface Entry {
  /** As `find` would print it. */
  path: string;
  type: 'f' | 'd' | 'l';
  depth: number;
}

export interface Verdict {
  /** Whether `find` may act on the entry. */
  picked: boolean;
  pruned: boolean;
}

/** Its answer is undefined when it depends on something that is not looked at, such as a file's age. */
type Test = (entry: Entry, verdict: Verdict, surely: boolean) => boolean | undefined;

function primary(name: string, value: string): Test {
  if (/^-i?(name|path|wholename)$/.test(name)) {
    const pattern = globRegExp(value, name[1] === 'i' ? 'i' : '');
    return ({ path }) => pattern.test(name.endsWith('name') && !name.includes('whole') ? basename(path) : path);
  }
  if (name === '-type') return ({ type }) => value.includes(type);
  // What is empty holds nothing to lose.
  if (name === '-empty' || name === '-false') return () => false;
  return (_, verdict, surely) => {
    verdict.picked ||= ACTS.has(name);
    verdict.pruned ||= name === '-prune' && surely;
    return ACTS.has(name) || /^-(prune|true|(max|min)?depth|xdev)$/.test(name) || undefined;
  };
}

/** `-a` is settled by false, and `-o` by true. */
function chain(tests: Test[], settledBy: boolean): Test {
  return (entry, verdict, surely) => {
    let isSure = true;
    for (const test of tests) {
      const answer = test(entry, verdict, surely && isSure);
      if (answer === settledBy) return settledBy;
      isSure &&= answer !== undefined;
    }
    return isSure ? !settledBy : undefined;
  };
}

/** Makes a `find` expression into a function that errs towards picking. */
export function compileFind(tests: string[]): (entry: Entry) => Verdict {
  const rest = [...tests];
  const isOr = (word = ''): boolean => /^(-o|-or|,)$/.test(word);
  function one(): Test {
    const word = rest.shift() ?? '';
    if (word === '(') return alternatives();
    if (word === '-a' || word === '-and') return one();
    if (word !== '!' && word !== '-not') return primary(word, TAKES_VALUE.test(word) ? (rest.shift() ?? '') : '');
    const negated = one();
    return (...args) => {
      const answer = negated(...args);
      return answer === undefined ? answer : !answer;
    };
  }
  function alternatives(): Test {
    const options: Test[] = [];
    do {
      const all: Test[] = [];
      while (rest.length && rest[0] !== ')' && !isOr(rest[0])) all.push(one());
      options.push(chain(all, false));
    } while (isOr(rest.shift()));
    return chain(options, true);
  }
  const whole = alternatives();
  const test = tests.some((word) => ACTS.has(word)) ? whole : chain([whole, primary('-print', '')], false);
  const limit = (name: string): number => (tests.includes(name) ? Number(tests[tests.indexOf(name) + 1]) : Number.NaN);
  const [least, most] = [limit('-mindepth'), limit('-maxdepth')];
  return (entry) => {
    const verdict = { picked: false, pruned: entry.depth >= most };
    if (!(entry.depth < least)) test(entry, verdict, true);
    return verdict;
  };
}
