// For secrets that the vault has never seen, which only their looks give away.
import { placeholder } from './redactor.ts';
import { isHarmless } from './sensitive.ts';

const KEYS = [
  /sk-(?=[\w-]{0,60}[A-Za-z\d]{16})(?=[\w-]{0,60}[A-Z\d])[\w-]{20,}/, // OpenAI, Anthropic, OpenRouter and their kin
  /[sr]k_(?:live|test)_[A-Za-z\d]{16,}|whsec_[A-Za-z\d+/=]{24,}/, // Stripe
  /gh[pousr]_[A-Za-z\d]{20,}|github_pat_\w{22,}|glpat-[\w.-]{20,}/,
  /(?:AKIA|ASIA)[A-Z\d]{16}/,
  /AIza[\w-]{30,}|ya29\.[\w.-]{20,}|GOCSPX-[\w-]{20,}/, // Google
  /xox[abeprs]-[A-Za-z\d-]{10,}|xapp-\d-[A-Za-z\d-]{10,}|hooks\.slack\.com\/services\/[\w/]{20,}/,
  /discord(?:app)?\.com\/api\/webhooks\/\d+\/[\w-]{20,}/,
  /(?:npm|hf|gsk|r8|dop_v1|shp(?:at|ss)|lin_api|ntn|sbp)_[A-Za-z\d]{30,}/,
  /(?:xai|pplx|tvly|nvapi)-[A-Za-z\d]{30,}[\w-]*|pypi-AgE[\w-]{30,}|sntry[su]_[\w+/=]{30,}/,
  /SG\.[\w-]{16,}\.[\w-]{16,}|AGE-SECRET-KEY-1[A-Z\d]{50,}/,
  /(?:bot)?\d{8,10}:AA[\w-]{30,}/, // Telegram
  /eyJ[\w-]{8,2000}\.[\w-]{8,}\.[\w-]{8,}/, // JSON Web Tokens
];
const KEY = new RegExp(String.raw`(?:\b|(?<=\\n|_|%3D))(?:${KEYS.map(({ source }) => source).join('|')})`, 'g');
/** Without its last line, it ends where the Base64 does. */
const PRIVATE_KEY =
  /-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:(?:(?!-----).){0,16000}-----END [A-Z ]{1,40}-----|(?:(?:\s|\\n)+[A-Za-z\d+/=]{16,})+)/gs;
const URL_PASSWORD = /(:\/\/[^\s:/@]{0,100}:)([^\s/]{3,200})(?=@)/g;
const HEADER = /(\b(?:Bearer|Basic) )([\w.~+/=-]{16,})/g;
const ASSIGNED =
  /((?:passw(?:or)?d|passphrase|_pass|_pwd|secret|token|(?:api|access|secret|private|account|master)[-_ ]?key)["'`]?(?: {0,8}[:=]>? {0,8}| is )["'`]?)([^\s"'`,;]{8,})/gi;
/** A variable, a call, a path or a blank to fill in. */
const STAND_IN = /^[$<{[%*]|^(?:\.{0,2}|~)\/[a-z.]|^[\w.?]+[([<]|\.\.\.|^[A-Za-z_]\w*(?:\??\.[A-Za-z_]\w*)+\W*$|xxxx/;

const LABEL = placeholder('secret');

/** Names and prose have no digits, or have them only as a word's end, as in `sha256` or `base64-encoded`. */
const looksRandom = (value: string): boolean =>
  /\d[A-Za-z]|[A-Za-z\d][!@#$%^&*+]+[A-Za-z\d]|^[A-Za-z]+\d+[!@#$%&*]|[A-Za-z]\d{4}/.test(value) ||
  /(?:[a-z][A-Z]+[a-z]?){5}/.test(value);

function isSecret(name: string, value: string): boolean {
  if (STAND_IN.test(value) || isHarmless('PASSWORD', value)) return false;
  const isPassword = /pass|pwd/i.test(name);
  // In a `.env` line or between quotes, it is a value and not code or prose.
  const isLiteral = /^[A-Z_]+=|["']$/.test(name);
  return (
    looksRandom(value) ||
    (isPassword && (isLiteral || /\d/.test(value))) ||
    (isLiteral && value.length >= 16 && !/^[A-Z_]+$/.test(value))
  );
}

/** Text without what looks like a key, token or password. */
export function scrubKeys(text: string): string {
  return text
    .replace(PRIVATE_KEY, LABEL)
    .replace(KEY, LABEL)
    .replace(URL_PASSWORD, (all, start, value) =>
      STAND_IN.test(value) || /^(pass(word)?|secret|postgres)$/i.test(value) ? all : start + LABEL,
    )
    .replace(HEADER, (all, start, value) => (looksRandom(value) ? start + LABEL : all))
    .replace(ASSIGNED, (all, start, value) => (isSecret(start, value) ? start + LABEL : all));
}
