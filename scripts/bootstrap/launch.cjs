// Plain JavaScript, like the rest of this folder: it runs before a new enough Node or a build exists.
const { existsSync } = require('node:fs');
const { join } = require('node:path');

const OLDEST_NODE = { major: 22, minor: 19 };

/** @param {string} version */
function isNewEnough(version) {
  const [major = 0, minor = 0] = version.split('.').map(Number);
  return major > OLDEST_NODE.major || (major === OLDEST_NODE.major && minor >= OLDEST_NODE.minor);
}

/**
 * Calls `work` on a Node that is new enough, running this same script again if it has to.
 * @param {() => void} work
 */
function onNewNode(work) {
  try {
    if (isNewEnough(process.versions.node)) work();
    else require('./relaunch.cjs').relaunch(require('./node.cjs').provideNode());
  } catch (error) {
    console.error(`custom-pi: ${error instanceof Error ? error.message : error}`);
    process.exit(1);
  }
}

/** @param {'custom-pi' | 'custom-pi-web'} program */
function launch(program) {
  onNewNode(() => {
    const entry = join(__dirname, '..', '..', 'dist', 'launch.cjs');
    if (!existsSync(entry)) require('./checkout.cjs').prepareCheckout();
    if (process.channel) require('./relaunch.cjs').followLauncher();
    require(entry).launch(program);
  });
}

module.exports = { launch, onNewNode };
