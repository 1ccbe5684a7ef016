import { readFile, stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import { Type } from 'typebox';
import { action, folderOf } from '../engine/actions/action.ts';
import type { Engine } from '../engine/engine.ts';
import { codeOf, messageOf } from '../engine/errors.ts';
import { expandHome } from '../engine/folders.ts';
import { readRequest } from '../engine/gate/files.ts';
import { counted, KiB, MiB } from '../engine/text/units.ts';
import { parseDotenv, SECRET_NAME } from '../engine/vault/dotenv.ts';
import { referenceTo, refusePlaceholders } from '../engine/vault/references.ts';
import { isHarmless } from '../engine/vault/sensitive.ts';

const kind = 'the secrets vault';
const key = Type.String({ description: "The secret's name, such as STRIPE_KEY", minLength: 1, maxLength: 200 });

const summaryOf = (name: string, value: string): { key: string; reference: string; redacted: boolean } => ({
  key: name,
  reference: referenceTo(name),
  redacted: !isHarmless(name, value.trim()),
});

function store(engine: Engine, secrets: Map<string, string>, name: string, value: string): void {
  const twin = [...secrets.keys()].find((other) => other !== name && referenceTo(other) === referenceTo(name));
  if (twin) throw new Error(`${name} and ${twin} would both be ${referenceTo(name)}. Choose another name.`);
  secrets.set(name, value);
  engine.secrets.learn(name, value);
}

async function readDotenv(path: string): Promise<Map<string, string>> {
  try {
    if ((await stat(path)).size > MiB) throw new Error('it is larger than 1 MiB');
    const text = new TextDecoder('utf-8', { fatal: true }).decode(await readFile(path));
    return parseDotenv(text);
  } catch (error) {
    const problem =
      error instanceof TypeError
        ? 'it must be saved as UTF-8'
        : codeOf(error) === 'ENOENT'
          ? 'there is no such file'
          : messageOf(error);
    throw new Error(`${path}: ${problem}. Nothing was imported.`);
  }
}

export const vault_set = action({
  name: 'vault_set',
  title: 'Store a secret',
  description: 'Store a secret in the encrypted vault. Commands then use it as $PI_SECRET_NAME.',
  input: {
    key,
    value: Type.String({ description: 'The secret', minLength: 1, maxLength: 256 * KiB, writeOnly: true }),
  },
  risk: 'write',
  tool: 'searchable',
  kind,
  judge: ({ key }, _, { vault }) => ({
    steps: vault.read().has(key) ? [{ text: `tool vault_set ${key}`, risk: `It replaces the secret ${key}.` }] : [],
    show: () => ({ detail: `vault_set ${key}` }),
  }),
  async run({ key, value }, { engine }) {
    if (!SECRET_NAME.test(key))
      throw new Error("A secret's name starts with a letter, and has only letters, digits, _, . and -.");
    refusePlaceholders(value, engine.secrets);
    await engine.vault.update((secrets) => store(engine, secrets, key, value));
    return summaryOf(key, value);
  },
  text: ({ key, reference, redacted }) =>
    `Stored ${key}. Commands use it as ${reference}.${redacted ? '' : ' It is too short or too common to redact from output.'}`,
});

export const vault_get = action({
  name: 'vault_get',
  title: 'Show a secret',
  description:
    "Get a secret's value. An agent must ask the user first, and rarely needs to: a command can use $PI_SECRET_NAME without seeing it.",
  input: { key },
  risk: 'irreversible',
  tool: 'searchable',
  kind,
  judge({ key }, _, { vault }) {
    vault.get(key);
    const risk = `It shows the secret ${key} to the model, and so to its provider.`;
    return {
      steps: [{ text: `tool vault_get ${key}`, risk }],
      readsOnly: true,
      show: () => ({ detail: `vault_get ${key}` }),
    };
  },
  run({ key }, { engine, caller }) {
    const value = engine.vault.get(key);
    // The result is redacted like any other, for the screen and the session file. Only the model's copy gets it back.
    if (caller.kind === 'agent') caller.agent.revealed.set(engine.secrets.fresh().text(value), value);
    return { key, value };
  },
  text: ({ value }) => value,
});

export const vault_delete = action({
  name: 'vault_delete',
  title: 'Delete a secret',
  description: 'Delete a secret from the vault.',
  input: { key },
  risk: 'irreversible',
  tool: 'searchable',
  kind,
  judge: ({ key }) => ({
    steps: [{ text: `tool vault_delete ${key}`, risk: `It deletes the secret ${key} for good.` }],
  }),
  async run({ key }, { engine: { vault } }) {
    vault.get(key);
    await vault.update((secrets) => secrets.delete(key));
    return { key };
  },
  text: ({ key }) => `Deleted ${key}.`,
});

export const vault_list = action({
  name: 'vault_list',
  title: 'Manage secrets',
  description:
    "List the names of the vault's secrets. Write $PI_SECRET_NAME in a command or a tool's argument to use one without seeing it.",
  input: {},
  risk: 'read',
  tool: 'searchable',
  kind,
  slash: { name: 'vault' },
  run: (_, { engine }) => ({
    items: Array.from(engine.vault.read(), ([name, value]) => summaryOf(name, value)).sort((a, b) =>
      a.key < b.key ? -1 : 1,
    ),
  }),
  text: ({ items }) => items.map(({ key, reference }) => `${key}: ${reference}`).join('\n') || 'The vault is empty.',
});

export const vault_import = action({
  name: 'vault_import',
  title: 'Import secrets from a .env file',
  description: "Store a .env file's values in the vault, without showing them. The file stays as it is.",
  input: {
    path: Type.Optional(Type.String({ description: 'The file; .env by default' })),
    overwrite: Type.Optional(Type.Boolean({ description: 'Replace secrets that the vault has with other values' })),
  },
  risk: 'write',
  tool: 'searchable',
  kind,
  judge({ path = '.env', overwrite }, agent, engine) {
    const { steps } = readRequest(engine, agent, 'read', resolve(agent.cwd, expandHome(path)));
    const replacing = { text: `tool vault_import ${path}`, risk: `It may replace secrets with those in ${path}.` };
    return { steps: overwrite ? [...steps, replacing] : steps };
  },
  async run({ path = '.env', overwrite = false }, call) {
    const found = [...(await readDotenv(resolve(folderOf(call), expandHome(path))))];
    return call.engine.vault.update((secrets) => {
      const differs = ([name, value]: [string, string]): boolean => (secrets.get(name) ?? value) !== value;
      const empty = found.filter(([, value]) => !value);
      const kept = found.filter((entry) => entry[1] && !overwrite && differs(entry));
      const imported = found.filter((entry) => entry[1] && (overwrite || !differs(entry)));
      for (const [name, value] of imported) store(call.engine, secrets, name, value);
      const names = (entries: [string, string][]): string[] => entries.map(([name]) => name);
      return { imported: names(imported), kept: names(kept), empty: names(empty) };
    });
  },
  text: ({ imported, kept, empty }) =>
    [
      `Imported ${counted(imported.length, 'secret')}${imported.length ? `: ${imported.join(', ')}` : ''}.`,
      ...(kept.length ? [`The vault keeps its own value of ${kept.join(', ')}; "overwrite" replaces it.`] : []),
      ...(empty.length ? [`Empty, and left out: ${empty.join(', ')}.`] : []),
    ].join(' '),
});
