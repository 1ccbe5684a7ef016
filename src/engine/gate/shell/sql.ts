const QUOTED_OR_COMMENT =
  /'[^'\\]*(?:\\.[^'\\]*)*'|"[^"\\]*(?:\\.[^"\\]*)*"|`[^`]*`|--[^\n]*|\/\*(?!!).*?(?:\*\/|$)|(?<=^|\s)(?:#\s|\/\/)[^\n]*/gs;

const DESTRUCTIVE: [pattern: RegExp, risk: string][] = [
  [/\bDROP\s+(DATABASE|KEYSPACE)\b|\.dropDatabase\s*\(/i, 'It drops a database.'],
  [/\bDROP\s+(SCHEMA|OWNED)\b/i, 'It drops a schema, with the data in it.'],
  [/\bDROP\s+TABLE\b/i, 'It drops a table, with the data in it.'],
  [/\bDROP\s+COLUMN\b/i, 'It drops a column, with the data in it.'],
  [/(^|\bBEGIN |\bTHEN ) ?TRUNCATE\s+\w/im, 'It empties a table.'],
  [/^ ?FLUSH(ALL|DB)\b/im, 'It empties a Redis database.'],
  [/\.drop\s*\(\s*\)/, 'It drops a collection, with the data in it.'],
  [/\.(deleteMany|remove)\s*\(\s*(\{\s*\}\s*)?\)/, 'It deletes every document in a collection.'],
];

const NEEDS_WHERE: [pattern: RegExp, risk: string][] = [
  [/\bDELETE\s+FROM\b/i, 'It deletes every row of a table.'],
  [/\bUPDATE\s+(ONLY\s+)?[\w.]+(\s+(AS\s+)?\w+)?\s+SET\b/i, 'It overwrites every row of a table.'],
];

/** Whether the rest of a statement has a condition of its own: not a subquery's, and not `WHERE true`. */
function isNarrowed(rest: string): boolean {
  let depth = 0;
  for (const { 0: piece, index } of rest.matchAll(/[()]|\bWHERE\b/gi)) {
    depth += Number(piece === '(') - Number(piece === ')');
    if (depth < 0) break;
    if (depth === 0 && piece.length > 1) return !/^WHERE\s+(true|1|1\s*=\s*1)\s*$/i.test(rest.slice(index));
  }
  return false;
}

/** A sentence, if the SQL, Redis or MongoDB text destroys data. */
export function sqlRisk(sql: string): string | undefined {
  const bare = sql
    .replace(QUOTED_OR_COMMENT, (piece) => (/^['"`]/.test(piece) ? 'quoted' : ' '))
    .replace(/\s+/g, (space) => (space.includes('\n') ? '\n' : ' '));
  for (const statement of bare.split(';')) {
    if (/^\s*(EXPLAIN\b(?!.*\bANALY[SZ]E\b)|GRANT\b|REVOKE\b)/is.test(statement)) continue;
    const found =
      DESTRUCTIVE.find(([pattern]) => pattern.test(statement)) ??
      NEEDS_WHERE.find(([pattern]) => {
        const start = statement.search(pattern);
        return start >= 0 && !isNarrowed(statement.slice(start));
      });
    if (found) return found[1];
  }
  return undefined;
}
