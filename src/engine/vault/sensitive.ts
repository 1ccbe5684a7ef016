const SHORTEST = 8;
const SHORTEST_LINE = 20;

const SECRET_NAME = /KEY|TOKEN|SECRET|PASS|PWD|CREDENTIAL|WEBHOOK|AUTH|PRIVATE|SALT|DSN/i;
/** Such as `postgres` or `development`. Redacting one would spoil every text that has the word. */
const WORD = /^(?:[A-Za-z][a-z]{0,10}|[A-Z]{1,11})$/;
const SETTINGS = [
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
  if (BARE_URL.test(value)) return !/SECRET|TOKEN|WEBHOOK/i.test(name);
  return !SECRET_NAME.test(name) && SETTINGS.some((setting) => setting.test(value));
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
