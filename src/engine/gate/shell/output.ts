import { tmpdir } from 'node:os';
import { basename, dirname, resolve } from 'node:path';
import { projectRoot } from '../../project-root.ts';
import { readFind } from './find.ts';
import { readGit } from './git.ts';
import { type Call, textOf } from './inquiry.ts';
import { downloadOrigin } from './network.ts';
import { Options } from './options.ts';
import { readSearch } from './search.ts';
import type { Shell } from './state.ts';
import { table } from './table.ts';
import { derivedFrom, fresh, isKnown, soleUnknown, unknown, unknownsIn, wildcard } from './unknown.ts';

/** What a program prints, if anything can be said about that. */
type Printer = (call: Call, shell: Shell) => string | undefined;

const SETUP_COMMAND =
  /^(ssh-agent|dircolors|dbus-launch|keychain|(\w+env|conda|mamba|micromamba|mise|rtx|asdf|fnm|brew|opam|zoxide|starship|minikube|docker-machine|pixi|poetry|luarocks) .*\b(init|hook|activate|env|shellenv|export|path|virtualenv-init)\b|\S+ completions? (ba|z)sh$)/;

const operandsOf = ({ args }: Call): string[] => new Options(args).operands;
const sourceOf = ({ program, args }: Call): string => `$(${textOf([program, ...args.slice(0, 8)])})`;
const unescaped = (text: string): string => text.replace(/\\[n0]/g, '\n').replaceAll('\\t', '\t');
const listed = (call: Call, starts: string[], tests?: string[]): string =>
  unknown(sourceOf(call), { listing: { cwd: call.cwd, starts, tests } });
const decoded = (call: Call): string => unknown(sourceOf(call), { kind: 'decoded' });

/** Choosing among names leaves them names from the same places. */
const filtered: Printer = ({ input }) => (input && unknownsIn(input).length ? input : undefined);

const printf: Printer = ({ args: [format = '', ...values] }, { inquiry }) => {
  let output = '';
  let left: number;
  do {
    left = values.length;
    inquiry.spendText(format.length);
    output += unescaped(format).replace(/%[-\d.]*[a-z]/g, () => values.shift() ?? '');
  } while (values.length > 0 && values.length < left);
  return output;
};

const search: Printer = (call, shell) => {
  const { options, paths, recursive } = readSearch(call);
  if (paths.length === 0) return filtered(call, shell);
  if (!recursive) return options.has('-l -L --files-with-matches') ? paths.join('\n') : undefined;
  // Otherwise each line starts with the name of its file.
  if (options.has('-h -o --no-filename --only-matching')) return undefined;
  const seesIgnored = call.program.endsWith('grep') || options.has('-u --no-ignore');
  const included = options.values('--include').flatMap((glob, index) => [...(index ? ['-o'] : []), '-name', glob]);
  return listed(
    call,
    paths,
    seesIgnored ? ['-type', 'f', ...(included.length ? ['(', ...included, ')'] : [])] : undefined,
  );
};

const git: Printer = (call) => {
  const { verb, args, cwd } = readGit(call);
  const options = new Options(args);
  if (options.has('--show-toplevel')) return isKnown(cwd) ? projectRoot(cwd) : undefined;
  if (/^(rev-parse|merge-base|describe)$/.test(verb) && !args.some((arg) => /dir|path|show/.test(arg)))
    return fresh(sourceOf(call));
  const listsIgnored =
    options.has('-i --ignored') || (options.has('-o --others') && !options.has('--exclude-standard'));
  const starts = options.operands.filter(isKnown);
  if (verb === 'ls-files' || verb === 'status') {
    return listed({ ...call, cwd }, starts.length ? starts : ['.'], listsIgnored ? ['-type', 'f'] : undefined);
  }
  return options.has('--name-only') || (verb === 'grep' && options.has('-l')) ? listed(call, [cwd]) : undefined;
};

const PRINTERS: Map<string, Printer> = table<Printer>({
  'cd pushd popd export set unset true false : test [ exit return mkdir local read shift sleep': () => '',
  echo({ args }) {
    const start = args.findIndex((arg) => !/^-[neE]+$/.test(arg));
    return `${unescaped(start < 0 ? '' : args.slice(start).join(' '))}\n`;
  },
  printf,
  cat(call, shell) {
    const files = operandsOf(call).filter((file) => file !== '-');
    return files[0] === undefined ? call.input : shell.inquiry.written.get(shell.locate(files[0]));
  },
  tee: ({ input }) => input,
  pwd: ({ cwd }) => cwd,
  mktemp(call, shell) {
    const options = new Options(call.args, '-p --suffix');
    const [template] = options.operands;
    if (template && !options.has('-t -p --tmpdir')) return template + fresh('');
    return `${options.value('-p --tmpdir') || shell.get('TMPDIR')[0] || tmpdir()}/${fresh('tmp.XXXXXX')}`;
  },
  'date uuidgen seq nproc uname hostname id wc expr': (call) => fresh(sourceOf(call)),
  dirname(call) {
    const [path = ''] = operandsOf(call);
    return soleUnknown(path) ? derivedFrom(path, sourceOf(call)) : dirname(path);
  },
  basename(call) {
    const [path = '', suffix] = operandsOf(call);
    return soleUnknown(path) ? fresh(sourceOf(call)) : basename(path, suffix);
  },
  'realpath readlink'(call, shell) {
    const path = shell.locate(operandsOf(call)[0] ?? '');
    return path[0] === '/' ? resolve(path) : path;
  },
  'which command': (call) => `${unknown(sourceOf(call))}/${operandsOf(call)[0]}`,
  ls(call) {
    const options = new Options(call.args);
    if (options.has('-d') || !options.operands.every(isKnown)) return options.operands.join('\n');
    return options.has('-a -A') ? `.${wildcard('*')}\n${wildcard('*')}` : wildcard('*');
  },
  // The column that is picked from a listing is taken to be the name.
  'cut awk': (call) =>
    soleUnknown(call.input ?? '')?.listing && !call.args.some((arg) => /[/"]/.test(arg)) ? call.input : undefined,
  whoami: (_, shell) => shell.get('USER')[0] ?? basename(shell.home),
  find: (call) => readFind(call).item,
  'fd fdfind'(call) {
    const options = new Options(call.args, '-e -t -d -E --extension --type --exclude');
    const starts = options.operands.slice(1);
    return listed(call, starts.length ? starts : ['.'], options.has('-I -u --no-ignore') ? [] : undefined);
  },
  'grep egrep fgrep rg ag': search,
  'sort uniq head tail tac shuf': filtered,
  tr: (call, shell) => (call.args.every((arg) => /^\\[n0]$|^ $/.test(arg)) ? filtered(call, shell) : undefined),
  git,
  'base64 base32 basenc xxd openssl': (call) =>
    new Options(call.args).has('-d -D -r --decode') ? decoded(call) : undefined,
  'gunzip zcat bzcat xzcat rev uudecode': decoded,
});

/** What the call would print. It has unknowns in place of whatever cannot be told. */
export function outputOf(call: Call, shell: Shell): string {
  const printed = PRINTERS.get(call.program)?.(call, shell);
  if (printed !== undefined) return printed;
  const source = sourceOf(call);
  // Whatever is made from a download is still a download.
  const origin = downloadOrigin(call) ?? unknownsIn(call.input ?? '').find(({ kind }) => kind === 'download')?.origin;
  if (origin) return unknown(source, { kind: 'download', origin });
  return unknown(source, SETUP_COMMAND.test(source.slice(2, -1)) ? { kind: 'setup' } : {});
}
