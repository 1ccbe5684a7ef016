/** The NO_COLOR convention: any value but the empty one turns colour off. */
export const wantsColour = (): boolean => !process.env.NO_COLOR;

export type ColourDepth = 'none' | '256color' | 'truecolor';

type Triple = [number, number, number];

const CUBE_LEVELS = [0, 95, 135, 175, 215, 255];

/** Björn Ottosson's Oklab, in which distance follows what the eye sees. */
function oklab(rgb: Triple): Triple {
  const [r, g, b] = rgb.map((byte) => (byte <= 10 ? byte / 3294.6 : ((byte / 255 + 0.055) / 1.055) ** 2.4)) as Triple;
  const l = Math.cbrt(0.4122 * r + 0.5363 * g + 0.0514 * b);
  const m = Math.cbrt(0.2119 * r + 0.6807 * g + 0.1074 * b);
  const s = Math.cbrt(0.0883 * r + 0.2817 * g + 0.63 * b);
  return [
    0.2105 * l + 0.7936 * m - 0.0041 * s,
    1.978 * l - 2.4286 * m + 0.4506 * s,
    0.0259 * l + 0.7828 * m - 0.8087 * s,
  ];
}

let fixedColours: Triple[] | undefined;

/** The nearest of colours 16 to 255. Rounding each channel by itself would turn every dark panel black. */
function nearestIndex(rgb: Triple): number {
  fixedColours ??= Array.from({ length: 240 }, (_, index) => {
    const cube = [36, 6, 1].map((step) => CUBE_LEVELS[Math.floor(index / step) % 6]) as Triple;
    return oklab(index < 216 ? cube : (new Array(3).fill(8 + 10 * (index - 216)) as Triple));
  });
  const [l, a, b] = oklab(rgb);
  const distances = fixedColours.map((other) => Math.hypot(other[0] - l, other[1] - a, other[2] - b));
  return 16 + distances.indexOf(Math.min(...distances));
}

const reduced = new Map<string, string>();

/** A colour's SGR parameters, as a terminal of this depth can show them. */
export function atDepth(colour: string, depth: ColourDepth): string {
  if (depth === 'none') return '';
  if (depth === 'truecolor' || !colour.startsWith('8;2;', 1)) return colour;
  if (reduced.size > 4096) reduced.clear();
  const [layer, , ...rgb] = colour.split(';').map(Number);
  if (!reduced.has(colour)) reduced.set(colour, `${layer};5;${nearestIndex(rgb as Triple)}`);
  return reduced.get(colour) as string;
}
