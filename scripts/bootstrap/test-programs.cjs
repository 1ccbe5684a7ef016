const { spawnSync } = require('node:child_process');
const { setupStep } = require('./setup-step.cjs');

/** Real programs that tests drive. Each has this name in Debian and in Homebrew too. */
const PROGRAMS = ['git', 'tmux', 'openssl'];

/** @param {string} program */
const has = (program) => spawnSync('sh', ['-c', `command -v ${program}`]).status === 0;

/** Installs what is missing where that needs no password. Otherwise its tests are skipped, except in CI. */
function installTestPrograms() {
  const missing = PROGRAMS.filter((program) => !has(program));
  if (missing.length === 0) return;
  try {
    if (process.getuid?.() === 0 && has('apt-get')) {
      setupStep('apt-get', ['update', '-qq']);
      setupStep('apt-get', ['install', '-yqq', ...missing], { env: { DEBIAN_FRONTEND: 'noninteractive' } });
    } else {
      setupStep('brew', ['install', ...missing]);
    }
  } catch (error) {
    if (process.env.CI) throw error;
    console.error(`\nWARNING: could not install ${missing.join(', ')}. Install that to run every test.\n`);
  }
}

module.exports = { installTestPrograms };
