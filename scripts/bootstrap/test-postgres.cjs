const { spawnSync } = require('node:child_process');
const { existsSync, readdirSync, rmSync, writeFileSync } = require('node:fs');
const { homedir } = require('node:os');
const { join } = require('node:path');
const { setupStep } = require('./setup-step.cjs');

const DEBIAN = '/usr/lib/postgresql';
const OWN = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'custom-pi', 'test-postgres');

/** The folder of programs of a PostgreSQL that has pgvector, if there is one. */
function findPostgres() {
  if (existsSync(join(OWN, 'installed'))) return join(OWN, 'bin');
  const versions = existsSync(DEBIAN) ? readdirSync(DEBIAN) : [];
  const version = versions.find((one) => existsSync(`/usr/share/postgresql/${one}/extension/vector.control`));
  return version && join(DEBIAN, version, 'bin');
}

/** Without one, its tests are skipped, except in CI. */
function installPostgres() {
  if (findPostgres()) return;
  try {
    if (spawnSync('micromamba', ['--version']).status !== 0) throw new Error('micromamba is not installed');
    rmSync(OWN, { recursive: true, force: true });
    setupStep('micromamba', [
      'create',
      '-yq',
      '-p',
      OWN,
      '--override-channels',
      '-c',
      'conda-forge',
      'postgresql',
      'pgvector',
    ]);
    writeFileSync(join(OWN, 'installed'), '');
  } catch (error) {
    if (process.env.CI) throw error;
    console.error(
      `\nWARNING: could not install PostgreSQL with pgvector (${error}). Install micromamba, or Debian's postgresql-NN-pgvector, to run every test.\n`,
    );
  }
}

module.exports = { findPostgres, installPostgres };
