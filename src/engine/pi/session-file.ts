import { chmodSync, existsSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { SessionManager } from '@earendil-works/pi-coding-agent';
import type { Stop } from '../feeds/feed.ts';
import { claim } from '../lock.ts';
import { host } from './host.ts';

/** The session files that this process writes, each with its size after the last write. */
const claimed = new Map<string, { release: Stop; size: number }>();
/** The managers that a session runs on. Pi opens others for a moment, as to rename a session. */
const live = new WeakSet<SessionManager>();

const sizeOf = (file: string): number => statSync(file, { throwIfNoEntry: false })?.size ?? 0;

function releaseAll(): void {
  for (const { release } of claimed.values()) release();
  claimed.clear();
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
  claimed.set(file, { release, size: sizeOf(file) });
  makePrivate(file);
  return true;
}

export function releaseSession(file: string | undefined): void {
  claimed.get(file ?? '')?.release();
  claimed.delete(file ?? '');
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
  try {
    write();
  } finally {
    const known = claimed.get(file);
    if (known) known.size = sizeOf(file);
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
  const [text, redactor] = [JSON.stringify(entry), secrets.fresh()];
  return redactor.text(text) === text ? text : JSON.stringify(redactor.data(JSON.parse(text)));
}
