export const names = (list: string): Set<string> => new Set(list.split(/\s+/).filter(Boolean));

/** A look-up whose keys are lists of names. A `+` stands for the space in a name of two words. */
export function table<T>(rows: Record<string, T>): Map<string, T> {
  return new Map(
    Object.entries(rows).flatMap(([keys, row]) =>
      [...names(keys)].map((key): [string, T] => [key.replace('+', ' '), row]),
    ),
  );
}
