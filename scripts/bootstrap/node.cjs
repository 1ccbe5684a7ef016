const { spawnSync } = require('node:child_process');
const { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, symlinkSync } = require('node:fs');
const { homedir } = require('node:os');
const { join } = require('node:path');
const { setupStep } = require('./setup-step.cjs');

const NPM_NODE = 'node@24.24.0';

/** @typedef {{ name: string, available(): boolean, install(folder: string): string }} Source */

/** @type {Source[]} */
const SOURCES = [
  {
    name: 'Node 24 from conda-forge',
    available: () => spawnSync('micromamba', ['--version']).status === 0,
    install(folder) {
      const prefix = join(folder, 'env');
      setupStep('micromamba', ['create', '-yq', '-p', prefix, '--override-channels', '-c', 'conda-forge', 'nodejs=24']);
      return join(prefix, 'bin', 'node');
    },
  },
  {
    name: `${NPM_NODE} from npm`,
    available: () => true,
    install(folder) {
      setupStep('npm', ['install', '--prefix', folder, '--no-save', '--loglevel=error', NPM_NODE], { cwd: folder });
      return join(folder, 'node_modules', 'node', 'bin', 'node');
    },
  },
];

/** The path of a cached Node 24, fetched first if there is none. */
function provideNode() {
  const cache = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'custom-pi', 'node');
  const current = join(cache, `node-24-${process.platform}-${process.arch}`);
  if (existsSync(current)) return current;

  mkdirSync(cache, { recursive: true, mode: 0o700 });
  for (const source of SOURCES.filter(({ available }) => available())) {
    console.error(`custom-pi needs Node 22.19 or newer, not ${process.version}. Fetching ${source.name} into ${cache}`);
    // Each attempt has its own folder and is published by a rename, so two first starts cannot collide.
    const folder = mkdtempSync(join(cache, 'install-'));
    try {
      const node = source.install(folder);
      setupStep(node, ['-e', '']);
      symlinkSync(node, join(folder, 'link'));
      renameSync(join(folder, 'link'), current);
      return current;
    } catch (error) {
      rmSync(folder, { recursive: true, force: true });
      console.error(`custom-pi: ${error instanceof Error ? error.message : error}`);
    }
  }
  throw new Error('could not fetch Node 24. Install Node 22.19 or newer and try again.');
}

module.exports = { provideNode };
