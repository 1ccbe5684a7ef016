import type { ParameterExpansionPart, Word } from 'unbash';
import { LONGEST_PATH } from './bounds.ts';
import { globRegExp, globSource } from './glob.ts';
import type { Shell } from './state.ts';
import { derivedFrom, fresh, isKnown, joined, piecesOf, shown, unknown, unknownsIn } from './unknown.ts';

/** `${name%pattern}` and its kin. An unknown is kept or cut whole. */
function trimmed(value: string, operator: string, glob: string): string {
  const units = piecesOf(value).flatMap((piece) => (typeof piece === 'string' ? [...piece] : [joined([piece])]));
  const pattern = globRegExp(glob);
  const lengths = [...units.keys(), units.length];
  for (const length of operator.length === 2 ? lengths.reverse() : lengths) {
    const cut = operator[0] === '#' ? length : units.length - length;
    const [start, end] = [units.slice(0, cut).join(''), units.slice(cut).join('')];
    if (pattern.test(shown(operator[0] === '#' ? start : end))) return operator[0] === '#' ? end : start;
  }
  return value;
}

/** The values of a `${…}`. */
export function expandParameter(part: ParameterExpansionPart, shell: Shell, expand: (word: Word) => string): string[] {
  const { parameter, operation, prefix, text } = part;
  const index = part.index ? expand(part.index) : '0';
  if (prefix) return [prefix === '#' ? fresh(text) : unknown(text)];
  const all = shell.get(parameter);
  // With an index that is not a number, any element may be meant.
  const values = /^\d+$/.test(index) && !/[@*]/.test(parameter) ? all.slice(Number(index), Number(index) + 1) : all;
  const edited = (edit: (value: string) => string | undefined): string[] =>
    values.map((value) => (value.length > LONGEST_PATH ? undefined : edit(value)) ?? derivedFrom(value, text));

  switch (operation?.type) {
    case undefined:
      return values;
    case 'Default': {
      const operand = expand(operation.operand);
      const isSet = operation.operator[0] === ':' ? values.some(Boolean) : values.length > 0;
      if (operation.operator.endsWith('+')) return isSet ? [operand] : [];
      if (isSet) return values;
      // `${name:?}` stops the shell rather than expand to nothing.
      if (operation.operator.endsWith('?')) return [fresh(text)];
      if (operation.operator.endsWith('=')) shell.set(parameter, [operand]);
      return [operand];
    }
    case 'Remove': {
      const glob = shown(expand(operation.operand));
      const isSpelledOut = (value: string): boolean =>
        unknownsIn(value).every(({ kind }) => kind === 'wildcard' || kind === 'fresh');
      return edited((value) => (isSpelledOut(value) ? trimmed(value, operation.operator, glob) : undefined));
    }
    case 'Replace': {
      const { operator } = operation;
      const [source, replacement] = [globSource(shown(expand(operation.pattern))), expand(operation.replacement)];
      const anchoredSource = `${operator === '/#' ? '^' : ''}${source}${operator === '/%' ? '$' : ''}`;
      const pattern = new RegExp(anchoredSource, operator === '//' ? 'g' : '');
      const replace = (piece: string): string => piece.replace(pattern, () => replacement);
      return edited((value) => joined(piecesOf(value).map((one) => (typeof one === 'string' ? replace(one) : one))));
    }
    case 'CaseModification':
      if (operation.operand) expand(operation.operand);
      return edited((value) => {
        if (!isKnown(value) || operation.operator.length === 1) return undefined;
        return operation.operator === '^^' ? value.toUpperCase() : value.toLowerCase();
      });
    case 'Slice': {
      const [from, length] = [operation.offset, operation.length].map((word) => word && Number(expand(word)));
      if (parameter === '@') return values.slice((from ?? 1) - 1);
      return edited((value) =>
        isKnown(value) && !Number.isNaN(from) && !Number.isNaN(length) ? value.slice(from).slice(0, length) : undefined,
      );
    }
    default:
      return [unknown(text)];
  }
}
