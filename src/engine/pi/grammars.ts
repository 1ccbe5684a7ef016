interface Highlighter {
  registerLanguage(name: string, grammar: unknown): void;
  getLanguage(name: string): unknown;
}

/** Whether the code that was last coloured ended outside every string, comment and bracketed construct. */
export const lastHighlight = { endedAtTop: false };

export function noteEnd<Result extends { top?: { parent?: unknown } }>(result: Result): Result {
  lastHighlight.endedAtTop = !result.top?.parent;
  return result;
}

/** Registers the common grammars when code is first shown. `missed` resolves when one of the others is wanted. */
export function grammars(
  highlighter: Highlighter,
  common: Record<string, unknown>,
): { has(name: string): boolean; missed: Promise<void> } {
  const { promise: missed, resolve } = Promise.withResolvers<void>();
  let waiting = Object.entries(common);
  return {
    missed,
    has(name) {
      for (const [id, grammar] of waiting) highlighter.registerLanguage(id, grammar);
      waiting = [];
      const known = highlighter.getLanguage(name) !== undefined;
      if (!known) resolve();
      return known;
    },
  };
}
