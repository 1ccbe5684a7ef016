import { PLACEHOLDER } from './redactor.ts';
import type { Secrets } from './secrets.ts';
import type { Vault } from './vault.ts';

const PREFIX = 'PI_SECRET_';
const IN_COMMAND = /\bPI_SECRET_\w+/g;
const IN_TEXT = /\$\{(PI_SECRET_\w+)\}|\$(PI_SECRET_\w+)/g;

const NOT_EXPANDED = /'[^']*'|\\\$/g;

const variableOf = (name: string): string => PREFIX + name.replace(/\W/g, '_');

/** What a command, or a tool's argument, says in a secret's place. */
export const referenceTo = (name: string): string => `$${variableOf(name)}`;

/** The secrets that a command names, by variable. They go into its environment, and never into its text. */
export function variablesIn(command: string, vault: Vault): Record<string, string> {
  const named = new Set(command.match(IN_COMMAND));
  if (named.size === 0) return {};
  const all = new Map(Array.from(vault.read(), ([name, value]) => [variableOf(name), value]));
  for (const [, braced, bare] of command.replace(NOT_EXPANDED, '').matchAll(IN_TEXT)) {
    const variable = braced ?? bare ?? '';
    if (!all.has(variable)) throw new Error(`The vault has no secret for $${variable}. vault_list names those it has.`);
  }
  return Object.fromEntries([...all].filter(([variable]) => named.has(variable)));
}

/** Some data with `change` applied to every string in it. */
export function mapStrings<Data>(data: Data, change: (text: string) => string): Data {
  return JSON.parse(JSON.stringify(data), (_, value) => (typeof value === 'string' ? change(value) : value));
}

export function fillReferences<Data>(input: Data, variables: Record<string, string>): Data {
  return mapStrings(input, (text) => text.replace(IN_TEXT, (all, braced, bare) => variables[braced ?? bare] ?? all));
}

/** For a call that cannot have its placeholders put back, because where they would land is not known. */
export function refusePlaceholders(text: string, secrets: Secrets): void {
  // One in capitals may be of a secret that has since been deleted. `[redacted:email]` is just text.
  const found = [...text.matchAll(PLACEHOLDER)].find(
    ([, label = '']) => !/[a-z]/.test(label) || secrets.valuesOf(label).length,
  );
  if (!found) return;
  throw new Error(
    `${found[0]} only stands for a secret, and must not be written anywhere. In a command, ${referenceTo(found[1]?.split(':')[0] ?? '')} gives a vault secret's real value. To keep a secret that a file already has, use the edit tool.`,
  );
}

/** Text meant for a file, with the secrets that the file has now back in their placeholders' places. */
export function restorePlaceholders(text: string, file: Buffer, secrets: Secrets): string {
  return text.replace(PLACEHOLDER, (found, label: string) => {
    const values = secrets.valuesOf(label).filter((value) => file.includes(value));
    if (values.length > 1) throw new Error(`${found} stands for more than one value in this file. Edit around it.`);
    if (!values[0] && !file.includes(found)) refusePlaceholders(found, secrets);
    return values[0] ?? found;
  });
}

/** A setting that is a secret, or has one in it: by a vault reference, or wholly an environment variable's name. */
export function settingWithSecrets(name: string, written: string, vault: Vault): string {
  const [, variable = ''] = /^\$\{?(?!PI_SECRET_)([A-Za-z_]\w*)\}?$/.exec(written) ?? [];
  if (variable && !process.env[variable]) throw new Error(`${name} names $${variable}, which is not set.`);
  return process.env[variable] ?? fillReferences(written, variablesIn(written, vault));
}
