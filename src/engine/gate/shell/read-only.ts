import { readFind } from './find.ts';
import { readGit } from './git.ts';
import type { Call } from './inquiry.ts';
import { Options } from './options.ts';
import { readSearch } from './search.ts';
import { names, table } from './table.ts';
import { isKnown, isOpaque, leadingUnknown } from './unknown.ts';

/** No argument makes these change anything. */
const ALWAYS =
  names(`ls cat head tail wc echo printf seq yes true false : test [ pwd cd pushd popd dirs which type whereis
  grep egrep fgrep zgrep jq cut tr paste join comm column fold fmt nl rev tac expand unexpand od hexdump strings cmp diff
  stat du df basename dirname realpath readlink printenv whoami id groups uname arch nproc uptime free ps pgrep lsof
  sleep expr md5sum sha1sum sha256sum sha512sum shasum cksum zcat bzcat xzcat locale getconf tty export unset set shift
  local declare readonly read mapfile exit return break continue wait shopt env command tee`);

const TOOLS =
  names(`node npm pnpm yarn bun deno python python3 pip pip3 uv ruby go cargo rustc java gcc g++ clang make cmake
  tsc docker gh`);

type Form = (options: Options, call: Call) => boolean;

const without =
  (list: string): Form =>
  (options) =>
    !options.has(list);
const verbs =
  (pattern: RegExp): Form =>
  (options) =>
    pattern.test(`${options.operands.join(' ')} `);

const GIT_FORMS = table<Form>({
  [`status log diff show blame annotate shortlog describe rev-parse rev-list ls-files ls-tree cat-file merge-base name-rev
    show-ref for-each-ref diff-tree diff-files diff-index check-ignore check-attr count-objects cherry range-diff
    whatchanged version`]: without('--output --ext-diff'),
  grep: without('-O --open-files-in-pager'),
  'branch tag': (options) =>
    !options.has(
      '-d -D -m -M -c -C -f -u --delete --move --copy --force --set-upstream-to --unset-upstream --edit-description',
    ) &&
    (options.operands.length === 0 || options.has('-l --list --contains --merged --no-merged --points-at')),
  remote: verbs(/^( $|get-url |show )/),
  'stash worktree': verbs(/^(list|show) /),
  submodule: verbs(/^status /),
  reflog: verbs(/^( $|show |HEAD )/),
  config: (options) =>
    options.has('-l --list --get --get-all --get-regexp') ||
    (/^\w+\.\S+$/.test(options.operands.join(' ')) && options.given.every(([name]) => /^--(global|local)$/.test(name))),
  clean: (options) => options.has('-n --dry-run') && !options.has('--no-dry-run'),
});

// Addresses, then commands that neither write a file nor run a program.
const SED_ADDRESS = String.raw`(?:\d+(?:~\d+)?|\+\d+|\$|/(?:\\.|[^\\/])*/I?)`;
const SED_COMMAND = new RegExp(
  String.raw`[\s;{}!,]+|${SED_ADDRESS}|[sy]([^\\\n])(?:\\.|(?!\1)[^\\])*\1(?:\\.|(?!\1)[^\\])*\1[gpiIm\d]*|[pPdDqQnNgGhHxl=]`,
  'gy',
);

function scripted(barred: string, isHarmless: (script: string) => boolean): Form {
  return (_, call) => {
    const { options, scripts } = readSearch(call);
    return !options.has(barred) && scripts.every(isHarmless);
  };
}

const FORMS = table<Form>({
  rg: without('--pre --hostname-bin'),
  'fd fdfind': without('-x -X --exec --exec-batch'),
  sort: without('-o --output --compress-program'),
  'tree base64': without('-o --output -R'),
  yq: without('-i --inplace --in-place -s --split-exp'),
  file: without('-C --compile'),
  date: (options) => !options.has('-s --set') && !options.operands.some((word) => /^\d+(\.\d+)?$/.test(word)),
  hostname: ({ operands }) => operands.length === 0,
  'uniq xxd': (_, { args }) => new Options(args, '-f -s -w -l').operands.length < 2,
  find: (_, call) => !readFind(call).deletes,
  'sed gsed': scripted('-f --file -i -I --in-place', (script) => script.replace(SED_COMMAND, '') === ''),
  'awk gawk mawk': scripted(
    '-f --file -i -o -p -d -E -l',
    (script) =>
      isKnown(script) && !/system|@|(?<!\|)\|(?!\|)|\bprintf?\b[^;}]*>/.test(script.replace(/"(\\.|[^"\\])*"/g, '""')),
  ),
  git(_, call) {
    const { verb, args, globals } = readGit(call);
    if (!verb) return globals.has('--version');
    return !globals.has('-c --config-env --exec-path') && (GIT_FORMS.get(verb)?.(new Options(args), call) ?? false);
  },
  'npm pnpm': verbs(/^(ls|list|root|prefix|why|explain) /),
  'pip pip3': verbs(/^(list|show|freeze) /),
  docker: verbs(/^(ps|images|logs|inspect|version) /),
  go: (options, call) => verbs(/^(version|env) /)(options, call) && !options.has('-w -u'),
});

/** Whether the call is known to change nothing. Files that it is told to write are accounted for elsewhere. */
export function readsOnly(call: Call): boolean {
  const { program, args } = call;
  if (ALWAYS.has(program)) return true;
  if (
    args.length === 1 &&
    (args[0] === '--version' ||
      (TOOLS.has(program) &&
        (args[0] === '--help' || /^(node|npm|pnpm) -v$|^python3? -V$/.test(`${program} ${args[0]}`))))
  ) {
    return true;
  }
  // An argument that could be anything could be an option that writes.
  const isForeseen = (arg: string): boolean => {
    const first = leadingUnknown(arg);
    return !first || !(isOpaque(first) || first.choices?.some((choice) => choice[0] === '-'));
  };
  return args.every(isForeseen) && (FORMS.get(program)?.(new Options(args), call) ?? false);
}
