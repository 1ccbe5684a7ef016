const { spawnSync } = require('node:child_process');
const { setupStep } = require('./setup-step.cjs');

const SANDBOX = process.platform === 'linux' ? { bwrap: 'bubblewrap', socat: 'socat' } : {};
/** Real programs that tests drive, each with its package's name in Debian and in Homebrew. */
const PROGRAMS = { git: 'git', tmux: 'tmux', openssl: 'openssl', curl: 'curl', rg: 'ripgrep', ...SANDBOX };

/** @param {string} program */
const has = (program) => spawnSync('sh', ['-c', `command -v ${program}`]).status === 0;

/** Installs what is missing where that needs no password. Otherwise its tests are skipped, except in CI. */
function installTestPrograms() {
  const missing = Object.entries(PROGRAMS).flatMap(([program, name]) => (has(program) ? [] : (name ?? [])));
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
