import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { appendFileSync, cpSync, existsSync, mkdirSync, readdirSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { test } from 'node:test';
import { promisify } from 'node:util';
import { launch, openTerminal } from '../support/app.ts';
import { makeHome, ROOT, scratch, writeFiles } from '../support/home.ts';
import { says } from '../support/model.ts';
import { isRunning } from '../support/processes.ts';
import { until } from '../support/until.ts';

// These tests install from the registry that npm is set up for, as a user's own install does.

/** The user's own environment: without the Node and the tools that `npm test` put first on the path. */
const [, , ...userPath] = process.env.PATH.split(delimiter);
const isOurs = (name) => /^(npm_|NODE_TEST|INIT_CWD)/.test(name);
const env = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !isOurs(name))),
  PATH: userPath.filter((folder) => !folder.includes('node_modules')).join(delimiter),
  npm_config_prefer_offline: 'true',
};
const run = (command, args, options) => promisify(execFile)(command, args, { env, ...options });

/** A repository with the checkout's files as they are now, and nothing installed or built. */
async function freshClone(t) {
  const clone = join(scratch(t), 'custom-pi');
  const { stdout } = await run('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], { cwd: ROOT });
  for (const file of stdout.split('\0').filter((file) => file && existsSync(join(ROOT, file))))
    cpSync(join(ROOT, file), join(clone, file));
  await run(
    'sh',
    ['-c', 'git init -q && git add . && git -c user.name=t -c user.email=t@example.invalid commit -qm all'],
    { cwd: clone },
  );
  return clone;
}

/** The installed command opens the cockpit, answers, and has its themes and its database. */
async function assertWorks(t, command) {
  const cache = process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache');
  const agent = { 'custom-pi.yaml': 'theme: paper' };
  const home = await makeHome(t, {
    model: [says('Installed.')],
    agent,
    env: { PATH: env.PATH, XDG_CACHE_HOME: cache },
  });
  const app = openTerminal(t, home, [command]);
  await app.sees(/CPU +\d+%/);
  app.send('hello');
  await app.sees('Installed.');
  assert.equal(app.cell(138, 36).getBgColor(), 0xfaf7f0);
  assert.match((await home.run(['doctor'], { program: [command] })).stdout, /✓ Database/);
  return app;
}

test('in a fresh clone npm start sets up quietly, once, and again when the source changes; and its pack installs', async (t) => {
  const clone = await freshClone(t);
  const [folder, agentDir] = [scratch(t), scratch(t)];
  const start = (...args) =>
    run('npm', ['--prefix', clone, 'start', '--', '--agent-dir', agentDir, ...args], { cwd: folder });
  const first = await start('call', 'bg_list');
  assert.equal(first.stdout, '{"items":[]}\n');
  assert.match(first.stderr, /installing dependencies[\s\S]*building/);
  assert.deepEqual(await start('call', 'bg_list'), { stdout: first.stdout, stderr: '' });

  // The user's commands run where npm was called, with the user's PATH and none of npm's variables.
  const started = start('call', '-');
  const command = 'pwd; echo "$PATH"; env | grep -c ^npm_';
  started.child.stdin.write(
    `${JSON.stringify({ action: 'bg_start', input: { command: `(${command}) > seen.tmp; mv seen.tmp seen` } })}\n`,
  );
  await until(() => existsSync(join(folder, 'seen')));
  started.child.stdin.end();
  await started;
  assert.equal(
    (await run('cat', [join(folder, 'seen')])).stdout,
    `${folder}\n${join(agentDir, 'bin')}${delimiter}${env.PATH}\n0\n`,
  );

  appendFileSync(join(clone, 'src/app/launch.ts'), "console.error('changed source');\n");
  assert.match((await start('--version')).stderr, /^custom-pi: building\nchanged source/);
  await run('git', ['checkout', '.'], { cwd: clone });

  const tarball = (await run('npm', ['pack', '--pack-destination', folder], { cwd: clone })).stdout.trim();
  rmSync(clone, { recursive: true });
  await run('npm', ['install', '--global', '--prefix', join(folder, 'global'), join(folder, tarball)], { cwd: folder });
  const app = await assertWorks(t, join(folder, 'global/bin/custom-pi'));

  // Where a launcher relaunches on a newer Node, killing it outright must not leave the cockpit behind.
  app.send('!echo $PPID > pid');
  const pid = Number(await app.until(() => app.read('pid')));
  process.kill(app.pid, 'SIGKILL');
  await until(() => !isRunning(pid));
  await assert.rejects(run(join(folder, 'global/bin/custom-pi-web'), []), /this version has no dashboard/);
});

test('it installs from a git URL', async (t) => {
  const [clone, folder] = [await freshClone(t), scratch(t)];
  await run('npm', ['install', '--global', '--loglevel=error', '--prefix', folder, `git+file://${clone}`], {
    cwd: folder,
  });
  rmSync(clone, { recursive: true });
  await assertWorks(t, join(folder, 'bin/custom-pi'));
});

test('an old Node fetches a new one from conda-forge, else from npm, says so, and then reuses it', async (t) => {
  // Stand-ins for the two installers, which put this Node where the real ones put theirs.
  const linkAt = (path) =>
    `#!/bin/sh\n[ "$1" = --version ] && exit\necho noise; mkdir -p "${dirname(path)}" && ln -s '${process.execPath}' "${path}"\n`;
  const npm = linkAt('$3/node_modules/node/bin/node');
  const setUps = [
    [
      { micromamba: linkAt('$4/bin/node'), npm: '#!/bin/sh\nexit 1\n' },
      /^custom-pi needs Node 22\.19.*conda-forge.*\nnoise\n$/,
    ],
    [{ npm }, /^custom-pi needs Node 22\.19.*node@24\.[\d.]+ from npm/],
    [{ micromamba: '#!/bin/sh\n[ "$1" = --version ]\n', npm }, /conda-forge[\s\S]*failed[\s\S]*from npm/],
  ];
  for (const [programs, message] of setUps) {
    const folder = scratch(t);
    mkdirSync(join(folder, 'bin'));
    writeFiles(join(folder, 'bin'), programs);
    for (const name of ['mkdir', 'ln']) symlinkSync(realpathSync(`/bin/${name}`), join(folder, 'bin', name));
    writeFiles(folder, { 'old.cjs': "Object.defineProperty(process.versions, 'node', { value: '22.18.0' });" });
    const args = ['-r', join(folder, 'old.cjs'), join(ROOT, 'bin/custom-pi.js'), '--version'];
    const start = () => run(process.execPath, args, { env: { HOME: folder, PATH: join(folder, 'bin') } });
    const first = await start();
    assert.match(first.stderr, message);
    assert.match(first.stdout, /^custom-pi \d[^\n]*\n$/);
    assert.deepEqual(await start(), { stdout: first.stdout, stderr: '' });
    assert.equal(readdirSync(join(folder, '.cache/custom-pi/node')).length, 2);
  }
});

test('a damaged code cache is replaced, and one that others can write to is not used', async (t) => {
  const cache = scratch(t);
  const home = await makeHome(t, { env: { XDG_CACHE_HOME: cache } });
  const folder = join(cache, 'custom-pi', 'code');
  await (await launch(t, { home })).quit();
  const spoil = () => writeFiles(folder, Object.fromEntries(readdirSync(folder).map((name) => [name, 'junk'])));
  const spoilt = async () => (await run('grep', ['-rlx', 'junk', folder]).catch((error) => error)).stdout;
  spoil();
  await (await launch(t, { home })).quit();
  assert.equal(await spoilt(), '');
  spoil();
  await run('chmod', ['777', folder]);
  await (await launch(t, { home })).quit();
  assert.equal((await spoilt()).trim().split('\n').length, readdirSync(folder).length);
});
