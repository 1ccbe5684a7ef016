import { chmodSync, existsSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { SessionManager } from '@earendil-works/pi-coding-agent';
import type { Stop } from '../feeds/feed.ts';
import { realPath } from '../folders.ts';
import { claim } from '../lock.ts';
import type { Redactor } from '../vault/redactor.ts';
import { host } from './host.ts';

interface Claim {
  release: Stop;
  /** After the last write. */
  size: number;
  /** The file has none of the secrets that this knows. */
  redactor: Redactor;
}

/** The session files that this process writes. */
const claimed = new Map<string, Claim>();
/** The managers that a session runs on. Pi opens others for a moment, as to rename a session. */
const live = new WeakSet<SessionManager>();

const sizeOf = (file: string): number => statSync(file, { throwIfNoEntry: false })?.size ?? 0;

/** What Pi needs to open a session again, whatever the vault holds. */
const STRUCTURE =
  /^(type|id|parentId|cwd|parentSession|provider|model|modelId|api|role|toolName|toolCallId|customType)$/;

function withoutSecrets(record: object, redactor: Redactor): object {
  const safe = (key: string, value: unknown): unknown =>
    key === 'message' && value instanceof Object ? withoutSecrets(value, redactor) : redactor.data(value);
  return Object.fromEntries(
    Object.entries(record).map(([key, value]) => [key, STRUCTURE.test(key) ? value : safe(key, value)]),
  );
}

function safeLine(json: string, redactor: Redactor): string {
  if (redactor.text(json) === json) return json;
  try {
    return JSON.stringify(withoutSecrets(JSON.parse(json), redactor));
  } catch {
    return redactor.text(json); // A line that a crash tore.
  }
}

/** A secret is often stored only after it has been said or read, and by then it is in the file. */
function catchUp(file: string, known: Claim): void {
  const redactor = host().engine.secrets.fresh();
  if (redactor === known.redactor || sizeOf(file) !== known.size || known.size === 0) return;
  known.redactor = redactor;
  const bytes = readFileSync(file);
  if (redactor.bytes(bytes, false).safe === bytes) return;
  const [target, lines] = [realPath(file), bytes.toString().split('\n')];
  writeFileSync(`${target}.tmp`, lines.map((line) => safeLine(line, redactor)).join('\n'), {
    mode: 0o600,
    flush: true,
  });
  renameSync(`${target}.tmp`, target);
  known.size = sizeOf(file);
}

function releaseAll(): void {
  for (const file of claimed.keys()) releaseSession(file);
}

function makePrivate(file: string): void {
  const folder = dirname(file);
  try {
    if (dirname(folder) === join(host().engine.agentDir, 'sessions')) chmodSync(folder, 0o700);
    chmodSync(file, 0o600);
  } catch {
    // It is not there yet, and will be made private; or it is somebody else's.
  }
}

/** Plain Pi takes no lock, so a file that has grown behind our back is somebody else's too. */
function isOurs(file: string): boolean {
  const known = claimed.get(file);
  if (known) return known.size === sizeOf(file);
  const release = claim(host().engine.agentDir, file);
  if (!release) return false;
  if (claimed.size === 0) process.off('exit', releaseAll).once('exit', releaseAll);
  claimed.set(file, { release, size: sizeOf(file), redactor: host().engine.secrets.fresh() });
  makePrivate(file);
  return true;
}

export function releaseSession(file = ''): void {
  const known = claimed.get(file);
  claimed.delete(file);
  try {
    if (known) catchUp(file, known);
  } finally {
    known?.release();
  }
}

function goOnInCopy(manager: SessionManager): void {
  const leaf = manager.getLeafId();
  releaseSession(manager.getSessionFile());
  if (leaf) manager.createBranchedSession(leaf);
  else manager.newSession();
  host().engine.warnings.add('Another process has this session open, so it goes on here in a copy.');
}

export function claimSession(manager: SessionManager): void {
  const file = manager.getSessionFile();
  live.add(manager);
  if (file && manager.isPersisted() && existsSync(file) && !isOurs(file)) goOnInCopy(manager);
}

/** Has `write` write the manager's file, unless another process has it. Then the session moves to a copy. */
export function writeSession(manager: SessionManager, write: () => void): void {
  const file = manager.getSessionFile();
  if (!file || !manager.isPersisted()) return;
  const wasClaimed = claimed.has(file);
  if (!isOurs(file)) {
    if (!live.has(manager)) throw new Error('Another process has that session open.');
    goOnInCopy(manager);
    return;
  }
  const known = claimed.get(file) as Claim;
  try {
    catchUp(file, known);
    write();
  } finally {
    known.size = sizeOf(file);
    if (!wasClaimed) makePrivate(file);
    if (!wasClaimed && !live.has(manager)) releaseSession(file);
  }
}

/** A session entry as JSON, without secrets. */
export function entryText(entry: { message?: { content?: unknown } }): string {
  const { secrets } = host().engine;
  // The model's call is saved before it runs, so the vault does not have this value yet.
  for (const part of Array.isArray(entry.message?.content) ? entry.message.content : []) {
    const { key, value } = (part?.name === 'vault_set' && part.arguments) || {};
    if (typeof key === 'string' && typeof value === 'string') secrets.learn(key, value);
  }
  return safeLine(JSON.stringify(entry), secrets.fresh());
}
