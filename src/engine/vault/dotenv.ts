export const SECRET_NAME = /^[A-Za-z_][\w.-]*$/;

const ASSIGNMENT = /[ \t]*(?:export[ \t]+)?([^\s=:#]+)[ \t]*(?:=|:[ \t])[ \t]*/y;
const BLANK = /[ \t]*(?:#.*)?(?:\n|$)/y;
const QUOTED: Record<string, RegExp> = { '"': /"((?:[^"\\]|\\[\s\S])*)"/y, "'": /'([^']*)'/y, '`': /`([^`]*)`/y };
const BARE = /(?:(?<=[ \t])|(.*?))(?:(?:(?<=[ \t])|[ \t]+)#.*)?[ \t]*(?:\n|$)/y;
const ESCAPES: Record<string, string> = { n: '\n', r: '\r', '"': '"', '\\': '\\', $: '$' };

/**
 * Reads a `.env` file. Node's parser and dotenv both skip a line that they cannot read and cut a
 * password at its `#`, and either would store a wrong secret without a word.
 */
export function parseDotenv(source: string): Map<string, string> {
  const text = source.replace(/\r\n?/g, '\n');
  const values = new Map<string, string>();
  let at = 0;
  const take = (pattern: RegExp): RegExpExecArray | null => {
    pattern.lastIndex = at;
    const found = pattern.exec(text);
    if (found) at = pattern.lastIndex;
    return found;
  };

  while (at < text.length) {
    if (take(BLANK)) continue;
    const start = at;
    // The line itself is never quoted, because it may hold a secret.
    const fault = (problem: string): Error => new Error(`line ${text.slice(0, start).split('\n').length} ${problem}`);
    const name = take(ASSIGNMENT)?.[1];
    if (!name || !SECRET_NAME.test(name)) throw fault('is not NAME=value');
    const quote = text.charAt(at);
    const quoted = QUOTED[quote];
    const value = quoted ? take(quoted)?.[1] : (take(BARE)?.[1] ?? '');
    if (value === undefined) throw fault(`opens a quote for ${name} and never closes it`);
    if (quoted && !take(BLANK)) throw fault(`has more text after the closing quote of ${name}`);
    const expand = (all: string, escaped?: string, earlier?: string): string =>
      (earlier ? values.get(earlier) : quote === '"' ? ESCAPES[escaped ?? ''] : undefined) ?? all;
    values.set(name, quote === "'" ? value : value.replace(/\\(.)|\$\{(\w+)\}/g, expand));
  }
  return values;
}
