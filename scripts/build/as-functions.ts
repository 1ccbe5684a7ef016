import type { Plugin } from 'rolldown';
import { Visitor } from 'rolldown/utils';

/** Writes each chunk as the function expression that `ChunkLoader` calls. */
export function asFunctions(): Plugin {
  return {
    name: 'as-functions',
    generateBundle(_, bundle) {
      for (const chunk of Object.values(bundle)) {
        if (chunk.type !== 'chunk') continue;
        // A script run from cached code cannot use `import()` itself, so the loader lends it one.
        const starts: number[] = [];
        if (/\bimport\(/.test(chunk.code)) {
          new Visitor({ ImportExpression: ({ start }) => void starts.push(start) }).visit(this.parse(chunk.code));
        }
        const pieces = [0, ...starts.sort((a, b) => a - b)].map((start, index) =>
          chunk.code.slice(start, starts[index]),
        );
        const code = pieces
          .join('__')
          .replace(/[^\0-\x7f]/g, (one) => `\\u${one.charCodeAt(0).toString(16).padStart(4, '0')}`);
        chunk.code = `(function(exports,require,module,__filename,__dirname,__import){${code}\n})`;
      }
    },
  };
}
