import { Options } from './options.ts';
import { table } from './table.ts';
import { soleUnknown } from './unknown.ts';

interface Wrapper {
  /** Its options that take a value. */
  valued?: string;
  /** How many operands of its own come before the command. */
  skip?: number;
  /** Its options that name a folder to run in, or that hold a line for a shell. */
  folder?: string;
  line?: string;
  /** With one of these options it runs nothing. */
  unless?: string;
  /** Whether it joins its operands into a line for a shell. */
  joins?: boolean;
  /** The only programs that it is taken to run. */
  only?: RegExp;
  /** Whether it does something besides, such as install a package, and so is a step itself. */
  matters?: boolean;
  /** Its options that make it matter. */
  writes?: string;
}

const NODE_RUNNER: Wrapper = {
  valued: '-p --package -w --workspace --filter -F --prefix',
  folder: '-C --dir --cwd',
  line: '-c --call',
  matters: true,
};

const WRAPPERS: Map<string, Wrapper> = table<Wrapper>({
  'sudo doas pkexec': { valued: '-u -g -h -p -C -T -U -r -t --user --group', folder: '-D --chdir', matters: true },
  'su runuser': { valued: '-s -u -g', line: '-c --command', only: /^$/, matters: true },
  env: { valued: '-u --unset', folder: '-C --chdir', line: '-S --split-string' },
  command: { unless: '-v -V' },
  'builtin busybox toybox setsid unbuffer chronic caffeinate': {},
  exec: { valued: '-a' },
  time: { valued: '-f --format -o --output', writes: '-o --output' },
  'nice ionice': { valued: '-n -c --adjustment' },
  stdbuf: { valued: '-i -o -e' },
  'timeout gtimeout': { valued: '-s -k --signal --kill-after', skip: 1 },
  'taskset chrt': { skip: 1 },
  watch: { valued: '-n --interval', joins: true },
  flock: { valued: '-w -E --timeout', line: '-c --command', skip: 1, matters: true },
  'nohup cross-env xvfb-run strace ltrace dotenv': { valued: '-e -o -s -p', matters: true },
  'npx pnpx bunx npm+exec npm+x pnpm+exec pnpm+dlx yarn+exec yarn+dlx bun+x': NODE_RUNNER,
  'pnpm yarn bun': { ...NODE_RUNNER, only: /^(rimraf|prisma|vercel|netlify|wrangler|firebase|supabase|sequelize)$/ },
  'uvx uv+run poetry+run pipenv+run pdm+run hatch+run rye+run pipx+run pixi+run conda+run mamba+run micromamba+run': {
    valued: '--with --from --python --project --extra --group --package --env-file -p -n --name --prefix',
    folder: '--directory',
    matters: true,
  },
  'bundle+exec composer+exec asdf+exec rbenv+exec pyenv+exec': { matters: true },
  'direnv+exec mise+exec rustup+run': { skip: 1, matters: true },
  'nix-shell': { line: '--run --command', only: /^$/, matters: true },
});

export interface Wrapped {
  /** The inner command, or a line for a shell. */
  command: string[] | string;
  /** The wrapper's own arguments. */
  own: string[];
  assignments: string[];
  folder: string | undefined;
  matters: boolean;
}

function read(wrapper: Wrapper, args: string[], inOrder = true): Options {
  return new Options(args, `${wrapper.valued} ${wrapper.folder} ${wrapper.line}`, inOrder);
}

/** The command that a program such as `sudo`, `timeout` or `npx` would run. */
export function unwrap(program: string, args: string[]): Wrapped | undefined {
  const [verb, ...afterVerb] = new Options(args, `${NODE_RUNNER.valued} ${NODE_RUNNER.folder}`, true).operands;
  const withVerb = WRAPPERS.get(`${program} ${verb}`);
  const wrapper = withVerb ?? WRAPPERS.get(program);
  if (!wrapper) return undefined;
  const before = read(wrapper, withVerb ? args.toSpliced(args.length - afterVerb.length - 1, 1) : args);
  const after = read(wrapper, before.operands.slice(wrapper.skip), !wrapper.only?.test(''));
  const value = (list = ''): string | undefined => after.value(list) ?? before.value(list);
  if (value(wrapper.unless) !== undefined) return undefined;

  // In `env $(cat .env) npm test`, the unknown is the assignments.
  const isSetting = (word: string, index: number): boolean =>
    /^\w+=|^-$/.test(word) || (program === 'env' && index < after.operands.length - 1 && !!soleUnknown(word));
  const start = after.operands.findIndex((word, index) => !isSetting(word, index));
  const words = start < 0 ? [] : after.operands.slice(start);
  const line = value(wrapper.line);
  if (line === undefined && (!words[0] || wrapper.only?.test(words[0]) === false)) return undefined;
  return {
    command: line === undefined && !wrapper.joins ? words : [line, ...(wrapper.only ? [] : words)].join(' '),
    own: args.slice(0, args.length - words.length),
    assignments: after.operands.slice(0, Math.max(0, start)),
    folder: value(wrapper.folder),
    matters: wrapper.matters ?? value(wrapper.writes) !== undefined,
  };
}
