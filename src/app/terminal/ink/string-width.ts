// Stands in for `string-width`, so that Ink, Pi and the compositor agree on how wide everything is.
export { visibleWidth as default } from '../../../engine/pi/width.ts';
