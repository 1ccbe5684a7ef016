import assert from 'node:assert/strict';
import { test } from 'node:test';
import { scrubKeys } from '../../../src/engine/vault/key-patterns.ts';

const random = (length) => 'Zq8xT3vLm5Kd9RbW'.repeat(8).slice(0, length);

test('keys, tokens and passwords are scrubbed by their looks', () => {
  const prefixed = [
    'sk-',
    'sk-proj-',
    'sk-ant-api03-',
    'sk_live_',
    'ghp_',
    'github_pat_',
    'glpat-',
    'AIza',
    'xoxb-',
    'npm_',
    'hf_',
    'xai-',
  ];
  const texts = [
    ...prefixed.map((prefix) => `use ${prefix}${random(40)} here`),
    `"a\\nsk-${random(40)}"`,
    `https://api.example.invalid/bot123456789:AA${random(33)}/getMe`,
    `eyJ${random(20)}.eyJ${random(20)}.${random(20)}`,
    `-----BEGIN OPENSSH PRIVATE KEY-----\n${random(64)}\n-----END OPENSSH PRIVATE KEY-----`,
    `-----BEGIN PRIVATE KEY-----\n${random(64)}\n${random(64)}`,
    `mysql://root:${random(12)}@db/app`,
    `redis://:p@${random(12)}@cache`,
    `Authorization: Bearer ${random(32)}`,
    `AWS_SECRET_ACCESS_KEY=${random(40)}`,
    `{"apiKey": "${random(24)}"}`,
    `My password is ${random(12)}`,
  ];
  for (const text of texts) assert.doesNotMatch(scrubKeys(text), /Zq8x/, text);
  assert.equal(scrubKeys('DB_PASSWORD=correct-horse-battery'), 'DB_PASSWORD=[redacted:secret]');
});

test('a secret is scrubbed in commands, variables, headers and markup', () => {
  const places = [
    'mysql -u root -p§ shop',
    'deploy --password § --token §',
    'sshpass -p § ssh build',
    'curl -s -u admin:§ localhost',
    'aws configure set aws_secret_access_key §',
    'ENCRYPTION_KEY=§ APP_KEY=base64:§ SECRET_KEY_BASE="§" API_TOKEN_PROD=§',
    "DB_PASSWORD='$§'",
    'Authorization: Token §',
    'authorization: bearer §',
    'Cookie: theme=dark; session=§',
    '**Password:** § and **API key**: `§`',
    'https://§@example.invalid/maps?key=§',
    '{\\"password\\": \\"§\\"}',
    '{"auth": "§"}',
    '<password>§</password>',
    'Server=db;Pwd=§;',
    'password:\t§',
    'The password is: §',
    '密码：§',
    '\x1b[32mghp_§',
  ];
  for (const place of places) assert.doesNotMatch(scrubKeys(place.replaceAll('§', random(32))), /Zq8x/, place);
});

test('code and prose about secrets are left alone', () => {
  const texts = [
    'const token = getAccessToken(user);',
    'password: process.env.DB_PASSWORD',
    'The token is base64-encoded, and the password is bcrypt-hashed',
    'API_KEY=$PI_SECRET_API_KEY and SECRET=<your secret>',
    'postgres://app:$PASSWORD@db/app or postgres://postgres:postgres@localhost',
    'See task-runner-configuration-for-all-environments and sk-learn-compatible-estimators',
    'Commit 3f2a9c1d4e5b6a7f8091a2b3c4d5e6f708192a3b uses Bearer authentication',
    'The password is argon2id hashed, and the token is base64url encoded',
    'mysql -u root -p shop_production, or pass --password interactively',
    'curl -u admin:$ADMIN_PASSWORD localhost',
    'CACHE_KEY=user-profile-settings-v2 and the token refresh-interval-seconds',
    'The cache key: 3f2a9c1d4e5b6a7f8091',
    'secret_key: /run/secrets/app_key',
    'https://example.invalid:8080/users/@me',
  ];
  for (const text of texts) assert.equal(scrubKeys(text), text);
});
