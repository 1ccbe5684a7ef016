import { existsSync, mkdirSync, readFileSync, realpathSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { type Document, isMap, isNode, isScalar, LineCounter, type Node, parseDocument } from 'yaml';
import { messageOf } from '../errors.ts';
import { problemsWith } from '../schema.ts';
import { oneLine } from '../text/escapes.ts';
import { MiB } from '../text/units.ts';
import { isShortcut, parseKeyName } from './keys.ts';
import { SETTINGS, type SettingSchema, type Settings } from './schema.ts';

const SAFETY = /approv|deny|budget|usd|sandbox/i;
const NOT_BY_PROJECT = 'by a project; set it in your own custom-pi.yaml';

interface SettingsFile {
  text: string;
  document: Document;
  lineOf(node: unknown): number;
}

function read(path: string): SettingsFile {
  let text: string;
  try {
    const file = statSync(path);
    if (!file.isFile() || file.size > MiB) throw new Error('it must be an ordinary file of at most 1 MiB');
    text = new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(path));
  } catch (error) {
    throw new Error(`${path}: ${error instanceof TypeError ? 'it must be saved as UTF-8' : messageOf(error)}`);
  }
  const lineCounter = new LineCounter();
  const document = parseDocument(text.replace(/\r\n?/g, '\n'), { lineCounter, prettyErrors: false });
  const [error] = document.errors;
  if (error) throw new Error(`${path}:${lineCounter.linePos(error.pos[0]).line}: ${error.message}`, { cause: text });
  return { text, document, lineOf: (node) => lineCounter.linePos((node as Node | null)?.range?.[0] ?? 0).line };
}

/** `Max-Running`, `maxRunning` and `max_running` are one name. */
const folded = (name: unknown): string => String(name).toLowerCase().replace(/[-_ ]/g, '');

/** Takes a value as people write it: a list with commas, a number in quotes, a name in any case. */
function asWritten(schema: SettingSchema, value: unknown): unknown {
  if (schema.items) {
    const items = typeof value === 'string' ? value.split(/(?<!\+),/).filter((item) => item.trim()) : value;
    return Array.isArray(items) ? [...new Set(items.map((item) => asWritten(schema.items ?? {}, item)))] : value;
  }
  const switched = /^(true|yes)$/i.test(String(value)) ? 'on' : /^(false|no)$/i.test(String(value)) && 'off';
  if (switched && schema.enum?.includes(switched)) return switched;
  if (typeof value !== 'string') return value;
  if (schema.enum) return schema.enum.find((option) => folded(option) === folded(value)) ?? value;
  const isNumber = schema.type !== 'string' && /^\s*\$?(\d+|\d{1,3}([,_]\d{3})+)(\.\d+)?\s*$/.test(value);
  return isNumber ? Number(value.replace(/[$,_]/g, '')) : value.trim();
}

function shortcuts(names: string[]): string[] {
  return names.map((name) => {
    const key = parseKeyName(name);
    if (!key) throw new Error(`has "${name}", which is not a key; write one like ctrl+shift+k or f5`);
    if (!isShortcut(key)) throw new Error(`has "${name}", which typing needs; add Ctrl or Alt, or use an F key`);
    return key;
  });
}

/** A project's file can make a safety setting stricter, and nothing else. */
function tightened({ project, enum: options }: SettingSchema, before: unknown, value: unknown): unknown {
  if (project === 'adds') return [...new Set([...(before as string[]), ...(value as string[])])];
  const rank = (setting: unknown): number => options?.indexOf(setting) ?? Number(setting);
  if (project === 'lowers' && rank(value) <= rank(before)) return value;
  const change = project === 'ignored' ? 'set' : options ? `loosened from ${before}` : `raised above ${before}`;
  throw new Error(`cannot be ${change} ${NOT_BY_PROJECT}`);
}

/** Lays a file over earlier settings. A faulty entry is reported and skipped, and the others still apply. */
export function applyFile(
  path: string,
  earlier: Settings,
  { mayRaiseCaps }: { mayRaiseCaps: boolean },
): { values: Settings; problems: string[]; holes: string[] } {
  let file: SettingsFile;
  try {
    file = read(path);
  } catch (error) {
    const problems = [oneLine(`${messageOf(error)}. The file was ignored.`)];
    const { cause: text } = error as Error;
    return { values: earlier, problems, holes: typeof text !== 'string' || SAFETY.test(text) ? problems : [] };
  }
  const problems: string[] = [];
  const holes: string[] = [];
  const report = (node: unknown, names: string[], problem: string): void => {
    const message = oneLine(`${path}:${file.lineOf(node)}: ${names.join('.') || 'the file'} ${problem}.`);
    problems.push(message);
    if (SAFETY.test(names.join()) && !problem.endsWith(NOT_BY_PROJECT)) holes.push(message);
  };

  function leaf(schema: SettingSchema, node: Node, before: unknown, names: string[]): unknown {
    const written = asWritten(schema, node.toJS(file.document));
    const isNone = schema.orNone && /^(none|off|false|unlimited)$/i.test(String(written));
    const value = isNone ? Number.POSITIVE_INFINITY : written;
    const [problem] = isNone ? [] : problemsWith(schema, value);
    if (problem) throw new Error(problem.message.replace(/^(the input|\d+) /, ''));
    if (!mayRaiseCaps && schema.project) return tightened(schema, before, value);
    return names[0] === 'keys' ? shortcuts(value as string[]) : value;
  }

  function merge(schema: SettingSchema, node: unknown, before: unknown, names: string[]): unknown {
    if (!isNode(node) || (isScalar(node) && node.value === null)) return before;
    const { properties } = schema;
    try {
      if (!properties) return leaf(schema, node, before, names);
      if (!isMap(node)) throw new Error(`must hold "name: value" lines for ${Object.keys(properties).join(', ')}`);
    } catch (error) {
      report(node, names, messageOf(error));
      return before;
    }
    const values = { ...(before as Record<string, unknown>) };
    const seen = new Set<string>();
    for (const { key, value } of node.items) {
      const [name, child] = Object.entries(properties).find(([known]) => folded(known) === folded(key)) ?? [];
      if (!name || !child) {
        report(key, [...names, String(key)], `is not a setting (known: ${Object.keys(properties).join(', ')})`);
      } else if (seen.has(name)) {
        report(key, [...names, name], 'is set twice; the first is used');
      } else {
        seen.add(name);
        values[name] = merge(child, value, values[name], [...names, name]);
      }
    }
    return values;
  }

  return { values: merge(SETTINGS, file.document.contents, earlier, []) as Settings, problems, holes };
}

/** Sets one top-level setting, keeping comments. A file that does not parse is never overwritten. */
export function saveSetting(path: string, name: keyof Settings, value: string): void {
  const exists = existsSync(path);
  const { text, document } = exists ? read(path) : { text: '', document: parseDocument('') };
  const entries = isMap(document.contents) ? document.contents.items : [];
  const key = entries.find((entry) => folded(entry.key) === folded(name))?.key;
  if (!key && !value) return;
  document.set(key ?? name, value);

  // A dotfile manager's link must stay a link.
  const target = exists ? realpathSync(path) : path;
  const draft = `${target}.${process.pid}.tmp`;
  const saved = String(document);
  mkdirSync(dirname(target), { recursive: true, mode: 0o700 });
  writeFileSync(draft, text.includes('\r\n') ? saved.replace(/\r?\n/g, '\r\n') : saved, { mode: 0o600 });
  renameSync(draft, target);
}
