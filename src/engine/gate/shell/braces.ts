import { fresh } from './unknown.ts';

const LONGEST_RANGE = 32;

function range(from: string, to: string): string[] {
  const isNumeric = /\d/.test(from);
  const [first = 0, last = 0] = [from, to].map((end) => (isNumeric ? Number(end) : end.charCodeAt(0)));
  const length = Math.abs(last - first) + 1;
  if (!(length <= LONGEST_RANGE)) return [fresh(`{${from}..${to}}`)];
  return Array.from({ length }, (_, index) => first + index * Math.sign(last - first)).map((each) =>
    isNumeric ? String(each).padStart(from[0] === '0' ? from.length : 0, '0') : String.fromCharCode(each),
  );
}

/** The source texts that `{a,b}` or `{1..3}` stands for. Inner braces are left for the next round. */
export function braceAlternatives(text: string): string[] {
  const inner = text.slice(1, -1);
  const [, from, to] = /^(-?\d+|[a-z])\.\.(-?\d+|[a-z])(?:\.\.-?\d+)?$/i.exec(inner) ?? [];
  if (from && to) return range(from, to);
  const alternatives = [''];
  let depth = 0;
  for (const [piece] of inner.matchAll(/\\.|'[^']*'|"[^"]*"|./gs)) {
    depth += Number(piece === '{' || piece === '(') - Number(piece === '}' || piece === ')');
    if (piece === ',' && depth === 0) alternatives.push('');
    else alternatives[alternatives.length - 1] += piece;
  }
  return alternatives.length > 1 ? alternatives : [`\\{${inner}\\}`];
}
