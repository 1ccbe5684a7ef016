// Every npm script: on a new enough Node, in an installed and built checkout.
const { spawnSync } = require('node:child_process');
const { delimiter, join } = require('node:path');
const { ROOT, prepareCheckout, toolPath } = require('./checkout.cjs');
const { launch, onNewNode } = require('./launch.cjs');

const [task = '', ...args] = process.argv.slice(2);

/** @param {...string} command */
function run(...[program = '', ...rest]) {
  const { status } = spawnSync(program, rest, {
    cwd: ROOT,
    env: { ...process.env, PATH: toolPath() },
    stdio: 'inherit',
  });
  if (status !== 0) process.exit(status ?? 1);
}

/** Gives the cockpit the folder and environment that the user called npm from. */
function undoNpmRun() {
  const { env } = process;
  if (env.INIT_CWD) {
    process.chdir(env.INIT_CWD);
    env.PWD = env.INIT_CWD;
  }
  // npm puts each ancestor's node_modules/.bin in front of PATH, and its node-gyp-bin last of them.
  const path = (env.PATH ?? '').split(delimiter);
  env.PATH = path.slice(path.findIndex((folder) => folder.endsWith('node-gyp-bin')) + 1).join(delimiter);
  for (const name of Object.keys(env)) if (/^(npm_|INIT_CWD$|NODE$|COLOR$)/.test(name)) delete env[name];
}

/** @type {Record<string, () => void>} */
const tasks = {
  build: () => require('./git-install.cjs').unlinkTemporaryClone(ROOT),
  start() {
    undoNpmRun();
    process.argv.splice(1, 2, join(ROOT, 'bin', 'custom-pi.js'));
    launch('custom-pi');
  },
  test() {
    require('./test-programs.cjs').installTestPrograms();
    require('./test-postgres.cjs').installPostgres();
    const files = args.some((arg) => !arg.startsWith('-')) ? [] : ['test/**/*.test.ts'];
    run('node', '--test', '--test-reporter=spec', '--test-timeout=540000', '--test-concurrency=2', ...args, ...files);
  },
  check() {
    run('biome', 'ci', '--error-on-warnings');
    run('tsc');
    run('node', 'scripts/docs/docs.ts', '--check');
  },
  format: () => run('biome', 'check', '--write'),
  bench: () => run('node', 'test/bench/bench.ts', ...args),
  docs: () => run('node', 'scripts/docs/docs.ts', ...args),
};

onNewNode(() => {
  const work = tasks[task];
  if (!work) throw new Error(`no task is named "${task}"`);
  prepareCheckout();
  work();
});
