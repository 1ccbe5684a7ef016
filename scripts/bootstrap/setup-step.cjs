const { spawnSync } = require('node:child_process');

// What `npm run` and `npm install -g` export about themselves. A nested npm would obey it.
const NPM_INVOCATION = /^npm_config_(global|prefix|local_prefix|location|omit|dry_run|loglevel)$/i;

/**
 * Runs one set-up command with all of its output on stderr, and throws if it fails.
 * @param {string} command
 * @param {string[]} args
 * @param {{ cwd?: string, env?: NodeJS.ProcessEnv }} [options]
 */
function setupStep(command, args, { cwd, env } = {}) {
  const inherited = Object.fromEntries(Object.entries(process.env).filter(([name]) => !NPM_INVOCATION.test(name)));
  const { status, error } = spawnSync(command, args, { cwd, env: { ...inherited, ...env }, stdio: ['ignore', 2, 2] });
  if (status !== 0) throw new Error(`\`${command} ${args.join(' ')}\` failed${error ? `: ${error.message}` : ''}`);
}

module.exports = { setupStep };
