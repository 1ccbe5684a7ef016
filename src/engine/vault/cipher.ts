import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import { existsSync, linkSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { codeOf } from '../errors.ts';

const KEY_BYTES = 32;
export const IV_BYTES = 12;
export const TAG_BYTES = 16;

export interface Sealed {
  iv: Buffer;
  tag: Buffer;
  ciphertext: Buffer;
}

export function seal(key: Buffer, plain: Buffer): Sealed {
  const iv = randomBytes(IV_BYTES);
  const cipher = createCipheriv('aes-256-gcm', key, iv);
  const ciphertext = Buffer.concat([cipher.update(plain), cipher.final()]);
  return { iv, tag: cipher.getAuthTag(), ciphertext };
}

/** Throws if the key is wrong or a byte has changed. */
export function unseal(key: Buffer, { iv, tag, ciphertext }: Sealed): Buffer {
  const decipher = createDecipheriv('aes-256-gcm', key, iv, { authTagLength: TAG_BYTES }).setAuthTag(tag);
  return Buffer.concat([decipher.update(ciphertext), decipher.final()]);
}

export function parseKey(text: string, source: string): Buffer {
  if (!/^[\da-f]{64}$/i.test(text.trim())) throw new Error(`${source} must be 64 hexadecimal digits.`);
  return Buffer.from(text.trim(), 'hex');
}

export function readKey(path: string): Buffer {
  const bytes = readFileSync(path);
  return bytes.length === KEY_BYTES ? bytes : parseKey(bytes.toString(), path);
}

/** The key in a file, which is made first if there is none. Of two processes that make one, both get the same. */
export function provideKey(path: string): Buffer {
  if (existsSync(path)) return readKey(path);
  const draft = `${path}.${randomBytes(8).toString('hex')}.tmp`;
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  try {
    writeFileSync(draft, randomBytes(KEY_BYTES).toString('hex'), { mode: 0o600, flush: true });
    linkSync(draft, path);
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error;
  } finally {
    rmSync(draft, { force: true });
  }
  return readKey(path);
}
