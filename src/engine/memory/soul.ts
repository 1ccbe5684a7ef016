import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Engine } from '../engine.ts';
import { messageOf } from '../errors.ts';
import { SOUL_FILE } from '../paths.ts';
import { KiB } from '../text/units.ts';

const LARGEST = 64 * KiB;

/** The agent's identity, from SOUL.md in the agent folder. Read each time, so that an edit counts at once. */
export function soulOf({ agentDir, memory }: Engine): string {
  const names = existsSync(agentDir)
    ? readdirSync(agentDir).filter((name) => name.toLowerCase() === SOUL_FILE.toLowerCase())
    : [];
  if (names.length === 0) return '';
  const path = join(agentDir, names.includes(SOUL_FILE) ? SOUL_FILE : (names[0] as string));
  try {
    const file = statSync(path);
    if (!file.isFile() || file.size > LARGEST) throw new Error('it must be an ordinary file of at most 64 KiB');
    const text = new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(path));
    if (text.includes('\0')) throw new TypeError();
    return text.replace(/\r\n?/g, '\n').trim();
  } catch (error) {
    memory.report(
      `${path} was ignored: ${error instanceof TypeError ? 'it must be saved as UTF-8' : messageOf(error)}.`,
    );
    return '';
  }
}
