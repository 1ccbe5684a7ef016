export interface Mouse {
  kind: 'press' | 'release' | 'drag' | 'move' | 'wheelUp' | 'wheelDown' | 'other';
  x: number;
  y: number;
}

const MOUSE = /^\x1b\[<(\d+);(\d+);(\d+)([Mm])$/;
/** Answers to Pi's questions about colours, cell size and features, and focus reports. */
const REPLY = /^\x1b(?:[\]P_][\s\S]{2}|\[[?>]|\[[\d;]+[tn]$|\[[IO]$)/;
const [WHEEL, MOTION, BUTTON] = [64, 32, 3];

export const isReply = (data: string): boolean => REPLY.test(data);

export function parseMouse(data: string): Mouse | undefined {
  const [, code, column, row, end] = MOUSE.exec(data) ?? [];
  if (!code) return undefined;
  const [bits, x, y] = [Number(code), Number(column) - 1, Number(row) - 1];
  if (bits & WHEEL) return { kind: (['wheelUp', 'wheelDown'] as const)[bits & BUTTON] ?? 'other', x, y };
  if (bits & MOTION) return { kind: (bits & BUTTON) === BUTTON ? 'move' : 'drag', x, y };
  return { kind: end === 'm' ? 'release' : 'press', x, y };
}

/** The same mouse event at another cell. */
export const movedTo = (data: string, x: number, y: number): string =>
  data.replace(MOUSE, `\x1b[<$1;${x + 1};${y + 1}$4`);
