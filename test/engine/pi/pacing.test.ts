import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { connect } from 'node:net';
import { join } from 'node:path';
import { test } from 'node:test';
import { launch } from '../../support/app.ts';
import { afterwards, makeHome, modelsFor, scratch } from '../../support/home.ts';
import { says, startModel, streams } from '../../support/model.ts';
import { needs } from '../../support/programs.ts';

function selfSigned(t) {
  const [key, cert] = ['key.pem', 'cert.pem'].map((name) => join(scratch(t), name));
  const request = 'req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=localhost -addext subjectAltName=IP:127.0.0.1';
  execFileSync('openssl', [...request.split(' '), '-keyout', key, '-out', cert], { stdio: 'ignore' });
  return { path: cert, options: { key: readFileSync(key), cert: readFileSync(cert) } };
}

/** A proxy that tunnels to the model's port and nowhere else. */
async function startProxy(t, port) {
  const proxy = { tunnels: 0, url: '' };
  const server = createServer().on('connect', (_, client) => {
    proxy.tunnels += 1;
    const upstream = connect(port, '127.0.0.1', () => client.write('HTTP/1.1 200 OK\r\n\r\n'));
    upstream
      .on('error', () => client.destroy())
      .pipe(client)
      .on('error', () => upstream.destroy())
      .pipe(upstream);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  afterwards(t, () => server.close());
  return Object.assign(proxy, { url: `http://127.0.0.1:${server.address().port}` });
}

test('a paced stream arrives whole, over TLS and through a proxy', needs('openssl'), async (t) => {
  const certificate = selfSigned(t);
  // A trickle, then a burst far larger than any buffer on the way, and the end while the reader rests.
  const tokens = [...Array.from({ length: 120 }, (_, index) => `é${index} `), 'burst '.repeat(40_000), 'The end.'];
  const routes = [
    { tls: false, proxied: false, chunked: false },
    { tls: false, proxied: true, chunked: true },
    { tls: true, proxied: false, chunked: true },
    { tls: true, proxied: true, chunked: true },
    { tls: true, proxied: true, chunked: false },
  ];
  for (const { tls, proxied, chunked } of routes) {
    const server = tls ? createTlsServer(certificate.options) : createServer();
    const model = await startModel([streams(tokens, 2), says('Second answer.')], { server, chunked });
    afterwards(t, model.close);
    const proxy = proxied && (await startProxy(t, model.port));
    const env = {
      NODE_EXTRA_CA_CERTS: certificate.path,
      ...(proxy && { HTTP_PROXY: proxy.url, HTTPS_PROXY: proxy.url }),
    };
    const agent = { 'models.json': modelsFor(`${tls ? 'https' : 'http'}://127.0.0.1:${model.port}/v1`) };
    const app = await launch(t, { home: await makeHome(t, { env, agent }) });
    app.send('go');
    await app.sees('end.');
    app.send('again');
    await app.sees('Second answer.');
    assert.ok(model.requests[1].body.messages.find(({ role }) => role === 'assistant').content === tokens.join(''));
    assert.ok(!proxy || proxy.tunnels > 0);
    await app.quit();
  }
});
