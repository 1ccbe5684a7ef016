import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as fc from 'fast-check';
import { Redactor, redacting } from '../../../src/engine/vault/redactor.ts';
import { isHarmless, spellingsOf } from '../../../src/engine/vault/sensitive.ts';
import { SEEDED } from '../../support/generators.ts';

const word = (minLength, maxLength) => fc.string({ unit: fc.constantFrom('a', 'b', 'é'), minLength, maxLength });

test('a stream is redacted as the whole text would be, however it is cut', async () => {
  const secrets = fc.uniqueArray(word(2, 40), { minLength: 1, maxLength: 5 });
  await fc.assert(
    fc.property(
      secrets,
      fc.array(fc.oneof(word(0, 9), fc.nat())),
      fc.array(fc.integer({ min: 1, max: 12 })),
      (values, parts, cuts) => {
        const text = parts.map((part) => (typeof part === 'string' ? part : values[part % values.length])).join('');
        const longestFirst = new RegExp(values.toSorted((a, b) => b.length - a.length).join('|'), 'g');
        const expected = text.replace(longestFirst, (value) => `[redacted:${values.indexOf(value)}]`);
        const redactor = new Redactor(new Map(values.map((value, index) => [value, String(index)])));
        assert.equal(redactor.text(text), expected);

        const out = [];
        const sink = redacting(
          () => redactor,
          (bytes) => out.push(Buffer.from(bytes)),
        );
        let rest = Buffer.from(text);
        for (const cut of [...cuts, rest.length]) {
          const chunk = Buffer.from(rest.subarray(0, cut));
          rest = rest.subarray(cut);
          sink.write(chunk);
          // A pipe uses its buffer again.
          chunk.fill(0);
        }
        sink.end();
        assert.equal(Buffer.concat(out).toString(), expected);
      },
    ),
    { ...SEEDED, numRuns: 2000 },
  );
});

test('data is redacted at any depth, and left as it is where it has no secret', () => {
  const redactor = new Redactor(new Map([['hunter2222', 'P']]));
  const clean = { image: { type: 'image', data: 'xxhunter2222' }, at: new Date(0) };
  clean.self = clean;
  assert.equal(redactor.data(clean), clean);
  assert.deepEqual(redactor.data([{ hunter2222: ['a hunter2222', 1] }]), [{ '[redacted:P]': ['a [redacted:P]', 1] }]);
  assert.deepEqual(redactor.data({ text: 'so far hunter22' }, true), { text: 'so far ' });
});

test('settings are harmless, and what could be a secret is not', () => {
  const harmless = `DEBUG=true PORT=3000 NODE_ENV=development DB_PASSWORD=postgres HOST=127.0.0.1 REGION=eu-west-1 TZ=Europe/Berlin
    LANG=en_US.UTF-8 AUTH_URL=http://localhost:3000/api/v1 DIR=/var/lib/app FROM=noreply@example.com DB=db.example.com:5432 TIMEOUT=86400000
    APP_NAME=my-shop-api DB_USER=shop_user MODEL=gpt-4o-mini UPLOAD_DIR=public/uploads MQ=RabbitMQ CORS=http://a.test,http://localhost:5173 X_API_KEY=not-needed`;
  const secret = `A=hunter2abc PIN_PASSWORD=12345678 X=planted-secret-value DATABASE_URL=postgres://app:s3cretpw@db/app
    HOOK=https://example.com/api/webhooks/1234567890/aBcD U=https://example.com/?k=abc API_KEY=abcdefghijkl P=/aB3dE/fG4hI+jK DB_NAME=x7Kq92mPz1 DATABASE=postgres://app:horse@db/app`;
  const wrong = (pairs, expected) =>
    pairs.split(/\s+/).filter((pair) => isHarmless(...pair.split(/=(.*)/)) !== expected);
  assert.deepEqual([wrong(harmless, true), wrong(secret, false)], [[], []]);
  assert.ok(spellingsOf('URL', 'postgres://app:s3cretpw@db/app').includes('s3cretpw'));
  assert.ok(
    spellingsOf('PEM', '-----BEGIN KEY-----\nMIIEvQIBADANBgkqhkiG9w0B\n-----END KEY-----').includes(
      'MIIEvQIBADANBgkqhkiG9w0B',
    ),
  );
});
