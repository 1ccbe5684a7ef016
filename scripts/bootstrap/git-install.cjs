const { lstatSync, mkdirSync, realpathSync, unlinkSync } = require('node:fs');
const { join, sep } = require('node:path');

/**
 * `npm install --global GIT_URL` prepares its temporary clone with a second global install, which
 * leaves a link to that clone where the package is about to be unpacked. The clone is then deleted.
 * @param {string} root
 */
function unlinkTemporaryClone(root) {
  const { npm_config_global, npm_config_global_prefix = '', _PACOTE_NO_PREPARE_: isInnerInstall } = process.env;
  if (!npm_config_global || isInnerInstall || !root.includes(`${sep}git-clone`)) return;
  const target = join(npm_config_global_prefix, 'lib', 'node_modules', 'custom-pi');
  if (!lstatSync(target, { throwIfNoEntry: false })?.isSymbolicLink() || realpathSync(target) !== root) return;
  unlinkSync(target);
  mkdirSync(target);
}

module.exports = { unlinkTemporaryClone };
