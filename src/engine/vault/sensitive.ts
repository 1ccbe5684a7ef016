const SHORTEST = 8;
const SHORTEST_LINE = 20;

const SECRET_NAME = /KEY|TOKEN|SECRET|PASS|PWD|CREDENTIAL|WEBHOOK|AUTH|PRIVATE|SALT|DSN/i;
const SETTING_NAME =
  /(^|_)(NAME|USER(NAME)?|DIR|PATH|FILE|FOLDER|MODEL|HOST|ENV|REGION|BUCKET|QUEUE|TOPIC|INDEX|TABLE|DB|DATABASE|SCHEMA|LEVEL|MODE|FORMAT|TYPE|DRIVER|ADAPTER|BACKEND|PROVIDER|MODULE|PREFIX|TITLE|VERSION|BRANCH|PROJECT|DOMAIN|FLAGS|OPTIONS)S?$/i;
/** Such as `postgres`, or what stands in for a local server's key. Redacting one would spoil every text that has it. */
const WORD =
  /^(?:[A-Za-z][a-z]{0,10}|[A-Z]{1,11}|lm-studio|not[-_]needed|sk-no-key-required|change[-_]me|your[-_][a-z_-]+)$/;
/** Words and small numbers, such as `my-shop-api` or `gpt-4o-mini`, with no run that looks random. */
const WORDS = /^[^A-Za-z\d]*(?:(?:[A-Za-z]{1,16}\d?|\d{1,8}[a-z]?)(?:[^A-Za-z\d]+|$))+$/;
const SETTINGS = [
  /^[A-Za-z]{1,11}$/,
  /^v?[\d.,:]{1,15}$/,
  /^[a-z]{2}(?:-[a-z]+)+-?\d$/,
  /^[a-z]{2}_[A-Z]{2}(?:\.[\w-]+)?$/,
  /^[A-Z][a-z]+\/[A-Za-z_]+$/,
  /^[\w.+-]+@[a-z\d.-]+\.[a-z]+$/,
  /^[.~]?(?:\/[a-z._-]{1,24}\d?)+\/?$/,
  /^(?:localhost|[a-z\d-]{1,24}(?:\.[a-z\d-]{1,24})*\.[a-z]{2,10})(?::\d+)?$/,
];
/** With no password, query or long name in its path, which is where a URL keeps a secret. */
const BARE_URL = /^[a-z][a-z\d+]*:\/\/[a-z\d.-]+(?::\d+)?(?:\/[a-z_-]{0,15}\d?)*$/;

/** Whether a value is too short, or too plainly a setting, to be worth hiding. */
export function isHarmless(name: string, value: string): boolean {
  if (value.length < SHORTEST || WORD.test(value)) return true;
  const items = value.split(/\s*,\s*/);
  if (items.every((item) => BARE_URL.test(item))) return !/SECRET|TOKEN|WEBHOOK/i.test(name);
  if (SECRET_NAME.test(name)) return false;
  if (SETTING_NAME.test(name) && WORDS.test(value) && !/:\/\/|password=|pwd=/i.test(value)) return true;
  return items.every((item) => SETTINGS.some((setting) => setting.test(item)));
}

/** The ways that a secret shows up in output: whole, quoted for JSON or a URL, a line of it, or a URL's password. */
export function spellingsOf(name: string, whole: string): string[] {
  const value = whole.trim();
  if (isHarmless(name, value)) return [];
  const lines = value.split(/\s*\n\s*/).filter((line) => line.length >= SHORTEST_LINE && !line.startsWith('-----'));
  const password = /^\w[\w+]*:\/\/[^:/@]*:(\S+)@/.exec(value)?.[1] ?? '';
  return [
    ...new Set([
      value,
      JSON.stringify(value).slice(1, -1),
      encodeURIComponent(value.toWellFormed()),
      ...lines,
      ...(isHarmless('PASSWORD', password) ? [] : [password]),
    ]),
  ];
}
