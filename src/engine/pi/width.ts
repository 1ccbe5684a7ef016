// Past the package's index, so that measuring text does not load all of Pi's interface components.
export { visibleWidth } from '@pi-tui/utils.js';
