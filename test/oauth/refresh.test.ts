import { expect, onTestFinished, test, vi } from 'vitest';
import { setUp, startSignIns } from './harness.ts';
import { json } from './provider.ts';

async function signedIn(extra = {}) {
  const parts = await setUp();
  parts.provider.extra = extra;
  await parts.app.signIn();
  return parts;
}

async function expired(extra = {}) {
  const parts = await signedIn(extra);
  parts.provider.accessTokens.clear();
  return parts;
}

/** Holds the next token request. Resolves, once it has come, to its response and the way to let it through. */
const holdNext = (provider) =>
  new Promise((resolve) => provider.interruptions.push((response, proceed) => resolve({ response, proceed })));

function skipAhead(seconds) {
  vi.setSystemTime(Date.now() + seconds * 1000);
  onTestFinished(() => void vi.useRealTimers());
}

test('ten calls with an expired token share one refresh, whose tokens are saved', async () => {
  const { provider, server, app } = await expired();
  expect(await Promise.all(Array.from({ length: 10 }, app.call))).toEqual(Array(10).fill(200));
  expect(provider.refreshes()).toHaveLength(1);
  provider.accessTokens.clear();
  expect(await startSignIns(server.url, { home: app.home }).call()).toBe(200);
});

test('a late refusal of an old token spends no refresh token', async () => {
  const { provider, app } = await expired();
  const sent = app.authorization();
  await app.call();
  await app.signIns.credentials('tracker', app.spec).refused({ status: 401, challenge: undefined, sent });
  expect(provider.refreshes()).toHaveLength(1);
});

test('a token is renewed before it expires, and no call carries an expired one', async () => {
  const { provider, server, app } = await signedIn({ expires_in: 3600 });
  const first = app.authorization();
  skipAhead(3570);
  expect(app.authorization()).toBe(first);
  await expect.poll(app.authorization).not.toBe(first);

  skipAhead(7200);
  provider.accessTokens.clear();
  server.requests.length = 0;
  expect([await app.call(), server.requests.length, provider.refreshes().length]).toEqual([200, 1, 2]);
});

test('a passing failure shows its cause and keeps the tokens', async () => {
  const { provider, app } = await expired();
  const failures = [
    [(response) => response.writeHead(503).end(), 'oauth-unavailable'],
    [(response) => json(response, 500, { error: 'invalid_grant' }), 'oauth-unavailable'],
    [(response) => json(response, 429, { error: 'too_many' }), 'oauth-unavailable'],
    [(response) => response.writeHead(403).end('<h1>Blocked</h1>'), 'oauth-unavailable'],
    [(response) => json(response, 400, { error: 'temporarily_unavailable' }), 'oauth-refused'],
    [(response) => response.end('<h1>Hotel Wi-Fi</h1>'), 'oauth-failed'],
    [(response) => response.destroy(), 'reset'],
  ];
  for (const [interruption, code] of failures) {
    provider.interruptions.push(interruption);
    expect([(await app.call()).code, app.signedIn()]).toEqual([code, true]);
  }
  expect([await app.call(), provider.seen('/authorize').length]).toEqual([200, 1]);
});

test('tokens are renewed while the metadata is down', async () => {
  const { server, app } = await expired();
  server.metadataStatus = 503;
  expect(await app.call()).toBe(200);
});

test('invalid_grant asks for a sign-in, with the reason and without the token', async () => {
  const { provider, app } = await expired();
  const [token] = provider.refreshTokens.keys();
  provider.interruptions.push((response) =>
    json(response, 400, { error: 'invalid_grant', error_description: `${token} was revoked` }),
  );
  const problem = { code: 'needs-sign-in', message: expect.stringContaining('[redacted] was revoked') };
  expect([await app.call(), await app.call(), app.signedIn()]).toMatchObject([problem, problem, false]);
  await app.signIn();
  expect([provider.refreshes().length, provider.seen('/register').length]).toEqual([1, 1]);
});

test('a refresh token that is not replaced stays in use, and null means left out', async () => {
  const { provider, app } = await signedIn();
  provider.extra = { refresh_token: null, scope: null, expires_in: null };
  for (const _ of [1, 2]) {
    provider.accessTokens.clear();
    expect(await app.call()).toBe(200);
  }
});

test('a late failure does not delete the tokens of a newer sign-in', async () => {
  const { provider, app } = await signedIn();
  const address = await app.begin();
  provider.accessTokens.clear();
  const [holding, calling] = [holdNext(provider), app.call()];
  const { response } = await holding;
  await fetch(address);
  json(response, 400, { error: 'invalid_grant' });
  expect([await calling, app.signedIn()]).toEqual([200, true]);
});

test('a process that loses the race for a refresh takes the tokens of the winner', async () => {
  const { provider, server, app } = await expired();
  const [holding, calling] = [holdNext(provider), app.call()];
  const { proceed } = await holding;
  expect(await startSignIns(server.url, { home: app.home }).call()).toBe(200);
  proceed();
  expect([await calling, app.signedIn()]).toEqual([200, true]);
});

test('a late success does not undo a sign-out', async () => {
  const { provider, app } = await expired();
  const [holding, calling] = [holdNext(provider), app.call()];
  const { proceed } = await holding;
  await app.forget();
  proceed();
  expect([await calling, app.signedIn()]).toEqual([401, false]);
});

test('stopping waits for a refresh in flight, whose tokens the next start uses', async () => {
  const { provider, server, app } = await expired();
  const [holding, calling] = [holdNext(provider), app.call()];
  const { proceed } = await holding;
  const stopping = app.signIns.stop();
  proceed();
  await stopping;
  expect([await startSignIns(server.url, { home: app.home }).call(), provider.refreshes().length]).toEqual([200, 1]);
  await calling;
});

test('tokens that cannot be saved are still used', async () => {
  const { provider, app } = await signedIn();
  vi.spyOn(app.vault, 'seal').mockRejectedValue(new Error('No space left'));
  for (const _ of [1, 2]) {
    provider.accessTokens.clear();
    expect(await app.call()).toBe(200);
  }
});
