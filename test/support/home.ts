import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { startModel } from './model.ts';

export const ROOT = join(import.meta.dirname, '..', '..');
export const PROGRAM = [process.execPath, join(ROOT, 'bin', 'custom-pi.js')];
export const PLAIN_PI = [
  process.execPath,
  join(ROOT, 'node_modules/@earendil-works/pi-coding-agent/dist/bundle/cli.js'),
];

/** Shared, so that the tests run on cached code as users do. */
const CACHE = join(ROOT, 'node_modules', '.cache', 'tests');

const cleanUps = new WeakMap();

/** Like `t.after`, but last in, first out: a program is stopped before its folder goes. */
export function afterwards(t, cleanUp) {
  if (!cleanUps.has(t)) {
    cleanUps.set(t, []);
    t.after(async () => {
      for (const each of cleanUps.get(t).reverse()) await each();
    });
  }
  cleanUps.get(t).push(cleanUp);
}

export function scratch(t) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'cpi-')));
  afterwards(t, () => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

export function writeFiles(folder, files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    const bytes = typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content);
    writeFileSync(join(folder, path), bytes, { mode: String(bytes).startsWith('#!') ? 0o755 : 0o644 });
  }
}

export const modelsFor = (baseUrl) => ({
  providers: {
    scripted: {
      baseUrl,
      api: 'openai-completions',
      apiKey: 'unused',
      models: [
        { id: 'scripted', contextWindow: 10_000_000, input: ['text', 'image'] },
        // Ten cents a call, at the usage that the scripted model reports.
        { id: 'priced', contextWindow: 10_000_000, cost: { input: 800, output: 1000, cacheRead: 0, cacheWrite: 0 } },
      ],
    },
  },
});

/** A user's home, project and scripted model. With `model: null`, no provider is configured. */
export async function makeHome(t, { model: replies = [], files = {}, agent = {}, pi = {}, env: extra = {} } = {}) {
  const root = scratch(t);
  const [home, project, tmp] = ['home', 'project', 'tmp'].map((name) => join(root, name));
  const agentDir = join(home, '.pi', 'agent');
  for (const folder of [agentDir, project, tmp]) mkdirSync(folder, { recursive: true });
  const model = replies && (await startModel(replies));
  if (model) {
    afterwards(t, model.close);
    writeFiles(agentDir, { 'models.json': modelsFor(`http://127.0.0.1:${model.port}/v1`) });
  }
  const chosen = model ? { defaultProvider: 'scripted', defaultModel: 'scripted' } : {};
  writeFiles(agentDir, { 'settings.json': { ...chosen, ...pi }, ...agent });
  writeFiles(home, { '.gitconfig': '[user]\nname = test\nemail = test@example.invalid\n' });
  writeFiles(project, files);
  const env = {
    HOME: home,
    TMPDIR: tmp,
    XDG_CACHE_HOME: CACHE,
    PATH: process.env.PATH,
    SHELL: '/bin/bash',
    LANG: 'C.UTF-8',
    TERM: 'xterm-256color',
    COLORTERM: 'truecolor',
    PI_OFFLINE: '1',
    ...extra,
  };

  function start(args, { program = PROGRAM, cwd = project } = {}) {
    const child = spawn(program[0], [...program.slice(1), ...args], { cwd, env });
    afterwards(t, () => child.kill());
    return child;
  }

  async function run(args, { input = '', ...options } = {}) {
    const child = start(args, options);
    child.stdin.on('error', () => {}).end(input);
    const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')]);
    return { stdout, stderr, code };
  }

  return {
    root,
    home,
    project,
    agentDir,
    tmp,
    env,
    model,
    start,
    read: (path) => (existsSync(join(project, path)) ? readFileSync(join(project, path), 'utf8') : ''),
    git: (...args) => execFileSync('git', args, { cwd: project, env, encoding: 'utf8', stdio: 'pipe' }),
    run,
    /** An action's result. Its failure is thrown. */
    async call(name, input = {}, options = {}) {
      const { stdout, stderr, code } = await run(['call', name, JSON.stringify(input)], options);
      if (code !== 0) throw new Error(stderr);
      return JSON.parse(stdout);
    },
  };
}

/** Every file under a folder, by its path. */
export const filesUnder = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));

export const modeOf = (path) => statSync(path).mode & 0o777;

/** Makes the project a repository, with all that it has now committed. */
export function commitAll({ git }) {
  git('init', '--quiet');
  git('add', '--all');
  git('commit', '--quiet', '--allow-empty', '--message', 'Start');
}
