// Writes the reference tables in docs/ from the declarations. With --check, fails if any is out of date.
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { JsonSchema } from '../../src/engine/schema.ts';
import { SETTINGS, type SettingSchema } from '../../src/engine/settings/schema.ts';

interface Listed {
  name: string;
  description: string;
  risk: string;
  input: JsonSchema;
}

const ROOT = join(import.meta.dirname, '..', '..');
const GENERATED = /(?<=<!-- npm run docs writes this part -->\n)[\s\S]*?(?=<!-- end -->)/;

const table = (headings: string[], rows: string[][]): string =>
  [headings, headings.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |\n`).join('');

const typeOf = ({ type = '', items, enum: choices }: JsonSchema): string =>
  choices?.map((choice) => `\`${choice}\``).join(' or ') ?? (items ? `${typeOf(items)}[]` : type);

function actions(): string {
  const listing = execFileSync(process.execPath, [join(ROOT, 'bin/custom-pi.js'), 'call', '--list'], {
    encoding: 'utf8',
  });
  const section = ({ name, description, risk, input }: Listed): string => {
    const fields = Object.entries(input.properties ?? {}).map(([field, schema]) => [
      `\`${field}\``,
      `${typeOf(schema)}${input.required?.includes(field) ? ', required' : ''}`,
      schema.description ?? '',
    ]);
    const inputs = fields.length ? `\n${table(['Input', 'Type', 'Meaning'], fields)}` : '';
    return `\n### \`${name}\`\n\n${description} Risk: \`${risk}\`.\n${inputs}`;
  };
  return `${(JSON.parse(listing) as Listed[]).map(section).join('')}\n`;
}

function settingRows(
  { properties, description = '', default: value, project }: SettingSchema,
  path: string[],
): string[][] {
  if (properties) return Object.entries(properties).flatMap(([name, child]) => settingRows(child, [...path, name]));
  const shown = Array.isArray(value) ? value.join(', ') : String(value).replace('Infinity', 'none');
  const limit =
    project && { lowers: 'can only tighten it', adds: 'can only add to it', ignored: 'cannot set it' }[project];
  return [
    [`\`${path.join('.')}\``, shown && `\`${shown}\``, limit ? `${description} A project ${limit}.` : description],
  ];
}

const PAGES: Record<string, string> = {
  'docs/actions.md': actions(),
  'docs/settings.md': `\n${table(['Setting', 'Default', 'Meaning'], settingRows(SETTINGS, []))}\n`,
};

/** The formatter lines up a table's columns, which changes nothing in it. */
const unpadded = (text: string): string => text.replace(/ +\|/g, ' |').replace(/\| -{3,}/g, '| ---');

for (const [page, generated] of Object.entries(PAGES)) {
  const text = readFileSync(join(ROOT, page), 'utf8');
  const fresh = text.replace(GENERATED, () => generated);
  if (unpadded(fresh) === unpadded(text)) continue;
  if (process.argv.includes('--check')) throw new Error(`${page} is out of date. Run: npm run docs`);
  writeFileSync(join(ROOT, page), fresh);
}
