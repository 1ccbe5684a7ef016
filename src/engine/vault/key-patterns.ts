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
const KEY = new RegExp(
  String.raw`(?:\b|(?<=\\[nt]|_|%3D|\[[\d;]{0,12}m))(?:${KEYS.map(({ source }) => source).join('|')})`,
  'g',
);
/** Without its last line, it ends where the Base64 does. */
const PRIVATE_KEY =
  /-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:(?:(?!-----).){0,16000}-----END [A-Z ]{1,40}-----|(?:(?:\s|\\n)+[A-Za-z\d+/=]{16,})+)/gs;
const URL_PASSWORD = /(:\/\/[^\s:/@]{0,100}:)([^\s/]{3,200})(?=@)/g;
const HEADER = /(\b(?:bearer|basic|authorization: token) )([\w.~+/=-]{16,})/gi;
const NAME =
  /passw(?:or)?d|passphrase|_pass|[_;]pwd|secret|token|(?:api|access|secret|private|account|master)[-_ ]?key|密码|密钥|パスワード/;
/** With the quotes, escapes and Markdown around it. */
const EQUALS = /[\\"'`*]{0,3}(?:[ \t]{0,8}[:=：]>?(?:\*\*)?[ \t]{0,8}| is:? |>)\\?["'`]?/;
const VALUE = /([^\s"'`,;]{8,})/.source;
const ASSIGNED = new RegExp(`((?:${NAME.source})${EQUALS.source})${VALUE}`, 'gi');
const PASSWORD_FLAG =
  /((?:--password |\bsshpass -p ?|\b(?:mysql|mariadb)[^\n]{0,200}? -p|\bcurl [^\n]{0,200}?(?:-u|--user) ["']?[^\s:]{1,100}:)["']?)([^\s"'`]{8,})/g;
/** Places that hold plain values too, so that only a generated one counts. */
const HINTS = [
  /(?:KEY|TOKEN|SECRET|PASS|CREDENTIAL|AUTH|SALT)[A-Z\d_]{0,30}["']? ?[:=] ?["']?/,
  /(?:password|token|secret|(?:api|access)[-_]key) ["']?/,
  /[?&](?:key|sig|signature)=|"auth": ?"|key-data: |[Cc]ookie: [^\n]{0,200}?(?:sess|sid|auth)[\w-]{0,20}=/,
  /:\/\/(?=[\w-]{16,200}@)/,
];
const HINTED = new RegExp(String.raw`(${HINTS.map(({ source }) => source).join('|')})([\w.:~+/=%-]{16,})`, 'g');
/** How a secret is kept or made, as in "the password is argon2id-hashed". */
const TECHNOLOGY = /^(?:argon2|base64|pbkdf2|k8s|1password|oauth2|sha\d+|aes\d+)[a-z-]*\.?$/i;
/** A variable, a call, a path or a blank to fill in. */
const STAND_IN = /^[$<{[%*]|^(?:\.{0,2}|~)\/[a-z.]|^[\w.?]+[([<]|\.\.\.|^[A-Za-z_]\w*(?:\??\.[A-Za-z_]\w*)+\W*$|xxxx/;

const LABEL = placeholder('secret');

/** Names and prose have no digits, or have them only as a word's end, as in `sha256` or `base64-encoded`. */
const looksRandom = (value: string): boolean =>
  /\d[A-Za-z]|[A-Za-z\d][!@#$%^&*+]+[A-Za-z\d]|^[A-Za-z]+\d+[!@#$%&*]|[A-Za-z]\d{4}/.test(value) ||
  /(?:[a-z][A-Z]+[a-z]?){5}/.test(value);

/** Long, with digits scattered all through it, which no name has. */
const looksGenerated = (value: string): boolean => value.length >= 16 && (value.match(/\d[A-Za-z]/g)?.length ?? 0) >= 3;

function isSecret(name: string, value: string): boolean {
  if (looksGenerated(value)) return true;
  if (STAND_IN.test(value) || TECHNOLOGY.test(value) || isHarmless('PASSWORD', value)) return false;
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
    .replace(ASSIGNED, (all, start, value) => (isSecret(start, value) ? start + LABEL : all))
    .replace(PASSWORD_FLAG, (all, start, value) => (isSecret('password', value) ? start + LABEL : all))
    .replace(HINTED, (all, start, value) => (looksGenerated(value) ? start + LABEL : all));
}
