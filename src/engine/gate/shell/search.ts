import type { Call } from './inquiry.ts';
import { Options } from './options.ts';
import { table } from './table.ts';

const GREP = '-e -f -A -B -C -m -d --regexp --file --include --exclude --exclude-dir --max-count --context';

/** The programs whose first operand is a pattern or a script, and their options that take a value. */
export const SEARCHERS: Map<string, string> = table({
  'grep egrep fgrep zgrep': GREP,
  'rg ag ack': `${GREP} -g -t -T -r -j -M --glob --iglob --type --type-not --replace --max-depth --sort`,
  'sed gsed': '-e -f --expression --file',
  'awk gawk mawk': '-f -v -F -i -e --file',
  'jq yq': '-f --from-file --indent',
});

export interface Search {
  options: Options;
  /** Its patterns or scripts. */
  scripts: string[];
  paths: string[];
  recursive: boolean;
}

export function readSearch({ program, args, input }: Call): Search {
  // An `-i` for sed may have a suffix attached, or on macOS an empty one after it.
  const plain = program.endsWith('sed')
    ? args.filter(Boolean).map((arg) => arg.replace(/^(-[nErsuz]*i).+/, '$1'))
    : args;
  const options = new Options(plain, SEARCHERS.get(program));
  const given = program.endsWith('q') ? [] : options.values('-e --regexp --expression');
  const count = given.length || options.has('-f --file --from-file --files') ? 0 : 1;
  const paths = options.operands.slice(count);
  const recursive = program.endsWith('grep')
    ? options.has('-r -R --recursive --dereference-recursive') || options.value('-d') === 'recurse'
    : /^(rg|ag|ack)$/.test(program) && (paths.length > 0 || input === undefined);
  const scripts = [...given, ...options.operands.slice(0, count)];
  return { options, scripts, paths: recursive && paths.length === 0 ? ['.'] : paths, recursive };
}
