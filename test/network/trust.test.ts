import tls from 'node:tls';
import { expect, onTestFinished, test } from 'vitest';
import { askOnce, authority, serve } from './mocks.ts';

test('a private authority is trusted only where it is configured', async () => {
  const { ca, file, issue } = authority();
  const { origin, requests } = await serve(undefined, issue());
  expect(await askOnce(origin)).toMatchObject({ code: 'tls-untrusted', mayHaveRun: false });
  expect(await askOnce(origin, { ca: authority().ca })).toMatchObject({ code: 'tls-untrusted' });
  expect(requests).toEqual([]);

  expect(await askOnce(origin, { ca })).toMatchObject({ body: 'ok' });
  expect(await askOnce(origin, { env: { NODE_EXTRA_CA_CERTS: file } })).toMatchObject({ body: 'ok' });
  expect(await askOnce(origin, { ca: authority().ca, env: { NODE_EXTRA_CA_CERTS: file } })).toMatchObject({
    body: 'ok',
  });
  expect(await askOnce(origin, { ca, env: { NODE_EXTRA_CA_CERTS: `${file}.gone` } })).toMatchObject({ body: 'ok' });
});

test('a bundle saved on Windows is read whole', async () => {
  const { ca, issue } = authority();
  const { origin } = await serve(undefined, issue());
  const other = authority().ca;
  for (const bundle of [`${ca}# second\n${other}`, `${other}# second\n${ca}`]) {
    expect(await askOnce(origin, { ca: `\uFEFF${bundle.replaceAll('\n', '\r\n')}` })).toMatchObject({ body: 'ok' });
  }
});

test("the system's store counts where Node can read it", async () => {
  const { ca, issue } = authority();
  const { origin } = await serve(undefined, issue());
  const real = tls.getCACertificates;
  tls.getCACertificates = (store) => (store === 'system' ? [ca] : []);
  onTestFinished(() => {
    tls.getCACertificates = real;
  });
  expect(await askOnce(origin)).toMatchObject({ body: 'ok' });
});

test('an expired certificate, a wrong name and a plain port each have their reason', async () => {
  const { ca, issue } = authority();
  const expired = await serve(undefined, issue(undefined, 0));
  const misnamed = await serve(undefined, issue('DNS:other.test'));
  const plain = await serve();
  // A certificate for no days is valid through the second of its making.
  await expect.poll(() => askOnce(expired.origin, { ca })).toMatchObject({ code: 'tls-expired', mayHaveRun: false });
  expect(await askOnce(misnamed.origin, { ca })).toMatchObject({ code: 'tls-wrong-name', mayHaveRun: false });
  expect(await askOnce(`https://127.0.0.1:${plain.port}`)).toMatchObject({ code: 'tls-plain-port', mayHaveRun: false });
});
