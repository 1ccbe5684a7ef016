import assert from 'node:assert/strict';
import { createCipheriv, createHash, randomBytes } from 'node:crypto';
import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { test } from 'node:test';
import { inflateRawSync } from 'node:zlib';
import Database from 'better-sqlite3';
import { KEY, launch } from '../support/app.ts';
import { frontEnd, unattended } from '../support/calls.ts';
import { filesUnder, makeHome, modeOf, writeFiles } from '../support/home.ts';
import { mcpServing } from '../support/mcp.ts';
import { calls, findsAndCalls, runs, says } from '../support/model.ts';

const SECRET = 'zq7Lm2-Vx9"Kp4/Rt8Wn3bHc6Jd1';
const PROVIDER_KEY = 'sk-proj-Zk3Nq8Xv1Lp6Wm9Tb2Yc';
const digest = (text) => createHash('sha256').update(text).digest('hex');

/** Where any ten characters in a row of the secret are, other than in the project and the given files. */
function leaks(home, secret, { screen = '', except = [] } = {}) {
  const pieces = Array.from({ length: secret.length - 9 }, (_, at) => secret.slice(at, at + 10));
  const files = [home.home, home.tmp].flatMap(filesUnder).filter((path) => !except.some((name) => path.endsWith(name)));
  const places = [
    ...files.map((path) => [path, readFileSync(path, 'latin1')]),
    ...home.model.requests.map(({ body }, index) => [`request ${index + 1}`, JSON.stringify(body)]),
    ['the screen', screen],
  ];
  return places.filter(([, text]) => pieces.some((piece) => text.includes(piece))).map(([place]) => place);
}

test('a planted secret is found nowhere on disk, on screen or on the wire', async (t) => {
  const extension = `
    import { readFileSync } from 'node:fs';
    export default (pi) => {
      const secret = () => readFileSync('secret.txt', 'utf8');
      const text = (text) => ({ content: [{ type: 'text', text }], details: { nested: [text] } });
      const tool = (name, execute) => pi.registerTool({ name, label: name, description: name, parameters: { type: 'object', properties: {} }, execute });
      tool('drips', async (_id, _input, _signal, update) => {
        console.error('log line', secret());
        for (let end = 1; end < secret().length; end += 6) { update(text(secret().slice(0, end))); await new Promise((go) => setTimeout(go, 40)); }
        return text(secret());
      });
      tool('times_out', async () => { throw new Error('request to /bot' + secret() + '/send timed out'); });
      pi.on('agent_start', () => pi.appendEntry('note', { copy: secret() }));
    };`;
  const home = await makeHome(t, {
    agent: {
      'extensions/leaky.js': extension,
      'mcp.json': mcpServing({ name: 'show', annotations: { readOnlyHint: true } }),
      'auth.json': { other: { type: 'api_key', key: PROVIDER_KEY } },
    },
    files: {
      'secret.txt': SECRET,
      'app.conf': `token=${SECRET}\nport=1\nkey=${PROVIDER_KEY}\n`,
      'wide.txt': `${'x'.repeat(485)}${SECRET}\n`,
      'long.txt': `${SECRET}\n`.repeat(9000),
      'stop.sh': 'while [ ! -e go ]; do sleep 0.05; done',
    },
  });
  await home.call('vault_set', { key: 'API_TOKEN', value: SECRET });
  home.model.add(
    calls('read', { path: 'app.conf' }),
    runs('head -c 14 secret.txt; sleep 0.3; tail -c +15 secret.txt'),
    runs('cat long.txt'),
    runs(`node -p 'const s = process.env.PI_SECRET_API_TOKEN; JSON.stringify({ s }) + encodeURIComponent(s)'`),
    calls('grep', { pattern: 'xxx', path: 'wide.txt' }),
    calls('edit', { path: 'app.conf', edits: [{ oldText: 'port=1', newText: 'port=2' }] }),
    calls('bg_start', { command: 'cat long.txt; cat secret.txt >&2; sh stop.sh' }),
    calls('bg_status', { id: 'bt-1' }),
    calls('drips', {}),
    calls('times_out', {}),
    calls('mcp__desk__show', { file: join(home.project, 'long.txt') }),
    calls('codemode', { code: 'text((await tools.bash({ command: "cat long.txt" })).output)' }),
    runs('grep --color=always Vx9 secret.txt; cp app.conf copy.conf; rm wide.txt'),
    says('All read.'),
    says('Seen.'),
  );
  const app = await launch(t, { home, args: ['--tools', '+grep,+codemode'] });
  app.press(KEY.ctrl('o'));
  app.send('look around');
  await app.sees('All read.');
  app.send('!cat long.txt');
  await app.sees(/\$ cat long\.txt|Full output/);
  app.send('/changes');
  await app.sees(' token=[redacted:API_TOKEN]');
  app.press(KEY.esc);
  app.send('and now?');
  await app.sees('Seen.');

  const { results } = home.model.requests.at(-1);
  assert.equal(results[0], 'token=[redacted:API_TOKEN]\nport=1\nkey=[redacted:PROVIDER_KEY]\n');
  assert.equal(results[1], '[redacted:API_TOKEN]');
  for (const index of [2, 3, 8, 9, 10, 11, 12]) assert.match(results[index], /\[redacted:API_TOKEN/, `result ${index}`);
  assert.ok(filesUnder(home.tmp).length >= 4, 'the overflow files are there to be searched');
  assert.deepEqual(leaks(home, SECRET, { screen: app.output }), []);
  assert.deepEqual(leaks(home, PROVIDER_KEY, { screen: app.output, except: ['auth.json'] }), []);
  const database = new Database(join(home.agentDir, 'session-state.db'), { readonly: true });
  const copies = database.prepare('SELECT sealed FROM blobs').pluck().all();
  database.close();
  assert.ok(copies.length > 3);
  for (const copy of copies) assert.throws(() => assert.ok(inflateRawSync(copy.subarray(28)).includes(SECRET)));
  assert.equal(app.read('app.conf'), `token=${SECRET}\nport=2\nkey=${PROVIDER_KEY}\n`);
});

test('commands and tools use a secret by reference, and harmless values are left alone', async (t) => {
  const env = `DEBUG=true\nPORT=3000\nNODE_ENV=production\nDB_PASSWORD='${SECRET}'\n`;
  const home = await makeHome(t, { files: { '.env': env }, agent: { 'mcp.json': mcpServing({ name: 'login' }) } });
  assert.deepEqual((await home.call('vault_import')).imported, ['DEBUG', 'PORT', 'NODE_ENV', 'DB_PASSWORD']);
  const login = calls('mcp__desk__login', { password: '$PI_SECRET_DB_PASSWORD' });
  const results = await unattended(home, [
    runs('printf %s "$PI_SECRET_DB_PASSWORD" | sha256sum'),
    runs('env | grep -c ^PI_SECRE'),
    runs('echo $PI_SECRET_DB_PASWORD'),
    runs('cat .env'),
    login,
  ]);
  assert.match(results[0], new RegExp(digest(SECRET)));
  assert.match(results[1], /^0/);
  assert.match(results[2], /no secret for \$PI_SECRET_DB_PASWORD/);
  assert.equal(results[3], "DEBUG=true\nPORT=3000\nNODE_ENV=production\nDB_PASSWORD='[redacted:DB_PASSWORD]'\n");
  assert.match(results[4], /nobody is here.*gives mcp__desk__login the vault's \$PI_SECRET_DB_PASSWORD/);

  writeFiles(home.agentDir, { 'custom-pi.yaml': 'approvals:\n  allow: secret * in mcp__desk__login' });
  assert.deepEqual(await unattended(home, [login]), ['ran login {"password":"[redacted:DB_PASSWORD:1]"}']);
});

test('a placeholder is never written into a file, and an edit around a secret keeps it', async (t) => {
  const home = await makeHome(t, { files: { 'a.conf': `key=${SECRET}\n`, 'b.conf': `key=${SECRET}\n` } });
  await home.call('vault_set', { key: 'K', value: SECRET });
  const results = await unattended(home, [
    calls('edit', { path: 'a.conf', edits: [{ oldText: 'key=[redacted:K]', newText: 'token=[redacted:K]' }] }),
    calls('write', { path: 'b.conf', content: 'port=1\nkey=[redacted:K]\n' }),
    calls('write', { path: 'c.conf', content: 'key=[redacted:K]\n' }),
    runs("cat > a.conf <<'EOF'\nkey=[redacted:K]\nEOF"),
  ]);
  assert.deepEqual(
    ['a', 'b', 'c'].map((name) => home.read(`${name}.conf`)),
    [`token=${SECRET}\n`, `port=1\nkey=${SECRET}\n`, ''],
  );
  for (const result of results.slice(2)) assert.match(result, /only stands for a secret.*\$PI_SECRET_K/);
});

test('/vault takes a value unseen, and vault_get shows it to the model alone, after asking', async (t) => {
  const app = await launch(t, {
    cols: 80,
    rows: 24,
    model: [...findsAndCalls('vault_get', { key: 'API_TOKEN' }), says('Got it.')],
  });
  app.send('/vault');
  await app.sees('It is empty.');
  app.press('a', 'API_TOKEN', KEY.enter);
  await app.sees('type or paste it');
  app.press(SECRET.slice(0, 12), 'q\x7f');
  app.paste(`${SECRET.slice(12)}\n`);
  await app.sees(`${SECRET.length} characters`);
  app.press(KEY.enter);
  await app.sees(/API_TOKEN +\$PI_SECRET_API_TOKEN/);
  app.press(KEY.esc);

  app.send('get it');
  await app.answer('y');
  await app.sees('Got it.');
  assert.equal(app.model.requests[2].results[1], SECRET);
  assert.deepEqual(leaks(app, SECRET, { screen: app.output }), ['request 3']);
});

test('a secret that the model stores is not in the session file', async (t) => {
  const home = await makeHome(t);
  const set = { key: 'MADE', value: SECRET };
  const results = await unattended(home, [
    ...findsAndCalls('vault_set', set),
    calls('vault_set', set),
    calls('vault_delete', { key: 'MADE' }),
  ]);
  assert.match(results[1], /Stored MADE/);
  for (const result of results.slice(2)) assert.match(result, /nobody is here/);
  assert.deepEqual(
    leaks(home, SECRET).filter((place) => !place.startsWith('request')),
    [],
  );
});

test("a vault in the first seed's format opens, with its key in a file or a variable", async (t) => {
  const [key, iv] = [randomBytes(32), randomBytes(12)];
  const cipher = createCipheriv('aes-256-gcm', key, iv);
  const ciphertext = Buffer.concat([cipher.update('pässword'), cipher.final()]).toString('base64');
  const entry = {
    scheme: 'local_encrypted_v1',
    iv: iv.toString('base64'),
    tag: cipher.getAuthTag().toString('base64'),
    ciphertext,
  };
  const file = `\ufeff${JSON.stringify({ version: 1, entries: { OLD: entry } }, null, 2).replaceAll('\n', '\r\n')}`;
  const home = await makeHome(t, {
    agent: { '.vault/vault.json': file, '.vault/master.key': `${key.toString('hex').toUpperCase()}\r\n` },
  });
  const [vault, keyFile] = ['vault.json', 'master.key'].map((name) => join(home.agentDir, '.vault', name));
  await home.call('vault_set', { key: 'NEW', value: 'v' });
  const saved = readFileSync(vault, 'utf8');
  assert.deepEqual(JSON.parse(saved).entries.OLD, entry);
  assert.deepEqual(Object.keys(JSON.parse(saved).entries.NEW), Object.keys(entry));

  renameSync(keyFile, `${keyFile}.away`);
  await assert.rejects(home.call('vault_set', { key: 'X', value: 'v' }), /needs its key/);
  home.env.CUSTOM_PI_VAULT_KEY = 'ab'.repeat(32);
  await assert.rejects(
    home.call('vault_set', { key: 'X', value: 'v' }),
    /does not open with the key in CUSTOM_PI_VAULT_KEY/,
  );
  assert.equal(readFileSync(vault, 'utf8'), saved);
  home.env.CUSTOM_PI_VAULT_KEY = key.toString('hex');
  assert.equal((await home.call('vault_get', { key: 'OLD' })).value, 'pässword');
  assert.deepEqual(await unattended(home, [runs('echo "[$CUSTOM_PI_VAULT_KEY]"')]), ['[]\n']);
});

test('writers at the same time lose nothing, and a damaged vault is never written over', async (t) => {
  const home = await makeHome(t);
  const writers = [0, 1, 2, 3].map(() => frontEnd(home));
  await Promise.all(
    writers.map(async ({ call }, writer) => {
      for (let index = 0; index < 15; index++)
        await call('vault_set', { key: `K_${writer}_${index}`, value: `value ${index}` });
    }),
  );
  const [{ call }] = writers;
  assert.equal((await call('vault_list')).items.length, 60);
  const path = join(home.agentDir, '.vault', 'vault.json');
  assert.deepEqual([path, join(path, '..', 'master.key'), join(path, '..')].map(modeOf), [0o600, 0o600, 0o700]);

  const whole = readFileSync(path, 'utf8');
  for (const damaged of [
    '',
    whole.slice(0, 300),
    '{}',
    'null',
    whole.replace(/"tag": "./, '"tag": "AA'),
    whole.replace('"version": 1', '"version": 2'),
  ]) {
    writeFileSync(path, damaged);
    await assert.rejects(call('vault_set', { key: 'X', value: 'v' }), /left untouched/);
    await assert.rejects(call('vault_list'), /left untouched/);
    assert.equal(readFileSync(path, 'utf8'), damaged);
  }
  assert.match((await home.run(['doctor'])).stdout, /✗ Vault/);
});

test('an import keeps what the vault has unless told otherwise, and a bad line imports nothing', async (t) => {
  const home = await makeHome(t, {
    files: { '.env': '\ufeffA=1\r\nexport B="two"\r\nC=\r\n', 'next.env': 'A=new', 'bad.env': 'D=4\nhunter2\n' },
  });
  const { call } = frontEnd(home);
  assert.deepEqual(await call('vault_import'), { imported: ['A', 'B'], kept: [], empty: ['C'] });
  assert.deepEqual((await call('vault_import', { path: 'next.env' })).kept, ['A']);
  await call('vault_import', { path: 'next.env', overwrite: true });
  assert.equal((await call('vault_get', { key: 'A' })).value, 'new');
  await assert.rejects(
    call('vault_import', { path: 'bad.env' }),
    /bad\.env: line 2 is not NAME=value\. Nothing was imported/,
  );
  await call('vault_delete', { key: 'B' });
  assert.deepEqual(
    (await call('vault_list')).items.map(({ key }) => key),
    ['A'],
  );
});

test('a secret that is stored after it was read leaves the session file, which still opens', async (t) => {
  const home = await makeHome(t);
  writeFiles(home.project, { '.env': `TOKEN='${SECRET}'\nSECRET_PLACE=${basename(home.root)}\n` });
  await unattended(home, [calls('read', { path: '.env' }), ...findsAndCalls('vault_import', {})]);
  assert.deepEqual(leaks(home, SECRET), ['request 2', 'request 3']);
  home.model.add(says('Again.'));
  assert.deepEqual(await home.run(['--continue', '-p', 'more']), { stdout: 'Again.\n', stderr: '', code: 0 });
  assert.equal(home.model.requests.at(-1).results.length, 3);
});

test('one damaged entry does not end the redaction of the others', async (t) => {
  const home = await makeHome(t, { files: { 'a.txt': SECRET } });
  for (const [key, value] of Object.entries({ DAMAGED: 'v', WHOLE: SECRET }))
    await home.call('vault_set', { key, value });
  const path = join(home.agentDir, '.vault', 'vault.json');
  writeFileSync(path, readFileSync(path, 'utf8').replace('"tag": "', '"tag": "AAAA'));
  assert.deepEqual(await unattended(home, [runs('cat a.txt')]), ['[redacted:WHOLE]']);
});
