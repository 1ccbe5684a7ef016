const { createHash } = require('node:crypto');
const { existsSync, readdirSync, readFileSync, writeFileSync } = require('node:fs');
const { delimiter, dirname, join } = require('node:path');
const { setupStep } = require('./setup-step.cjs');

const ROOT = join(__dirname, '..', '..');
const STAMP = join(ROOT, 'dist', 'source.sha256');

/** PATH for the project's own tools, whose `#!/usr/bin/env node` must find the running Node. */
const toolPath = () =>
  [dirname(process.execPath), join(ROOT, 'node_modules', '.bin'), process.env.PATH].join(delimiter);

/**
 * @param {string} lockfile
 * @returns {Record<string, { version: string, optional?: boolean }>}
 */
const packagesIn = (lockfile) => (existsSync(lockfile) ? JSON.parse(readFileSync(lockfile, 'utf8')).packages : {});

function isInstalled() {
  const installed = packagesIn(join(ROOT, 'node_modules', '.package-lock.json'));
  return Object.entries(packagesIn(join(ROOT, 'package-lock.json'))).every(
    ([path, { version, optional }]) => !path || optional || installed[path]?.version === version,
  );
}

function sourceDigest() {
  const files = ['src', 'scripts/build']
    .flatMap((folder) => readdirSync(join(ROOT, folder), { recursive: true, withFileTypes: true }))
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));
  const hash = createHash('sha256');
  for (const file of [...files.sort(), ...['package.json', 'package-lock.json'].map((name) => join(ROOT, name))]) {
    hash.update(file.slice(ROOT.length)).update(readFileSync(file));
  }
  return hash.digest('hex');
}

/** Installs and builds whatever is missing or out of date. */
function prepareCheckout() {
  if (!existsSync(join(ROOT, 'src'))) throw new Error('this copy has no build and no source. Install it again.');
  const options = { cwd: ROOT, env: { PATH: toolPath() } };
  if (!isInstalled()) {
    console.error('custom-pi: installing dependencies');
    setupStep(
      'npm',
      ['ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error'],
      options,
    );
  }
  const digest = sourceDigest();
  if (existsSync(STAMP) && readFileSync(STAMP, 'utf8') === digest) return;
  console.error('custom-pi: building');
  setupStep(process.execPath, ['scripts/build/build.ts'], options);
  writeFileSync(STAMP, digest);
}

module.exports = { ROOT, prepareCheckout, toolPath };
