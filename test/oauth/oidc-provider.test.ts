import { generateKeyPairSync } from 'node:crypto';
import { createServer } from 'node:http';
import Provider from 'oidc-provider';
import { expect, test } from 'vitest';
import { listen } from '../network/mocks.ts';
import { startSignIns } from './harness.ts';
import { startGuarded } from './provider.ts';

async function startOidcProvider() {
  const server = createServer();
  const origin = `http://127.0.0.1:${await listen(server)}`;
  const key = generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({ format: 'jwk' });
  const provider = new Provider(origin, {
    jwks: { keys: [key] },
    scopes: ['openid', 'offline_access', 'tools'],
    ttl: { AccessToken: 600, Grant: 600, Interaction: 600, RefreshToken: 600, Session: 600 },
    findAccount: (_context, accountId) => ({ accountId, claims: () => ({ sub: accountId }) }),
    features: {
      registration: { enabled: true },
      revocation: { enabled: true },
      resourceIndicators: { getResourceServerInfo: (_context, audience) => ({ scope: 'tools', audience }) },
    },
  });
  server.on('request', provider.callback());
  return { origin, provider };
}

/** Follows redirects with cookies and submits the provider's login and consent forms. Gives the last page. */
async function browse(start) {
  const cookies = new Map();
  let [url, form] = [start];
  for (let step = 0; step < 12; step++) {
    const headers = { cookie: [...cookies.values()].join('; ') };
    const response = await fetch(url, { method: form ? 'POST' : 'GET', body: form, headers, redirect: 'manual' });
    for (const cookie of response.headers.getSetCookie()) cookies.set(cookie.split('=')[0], cookie.split(';')[0]);
    const [page, location] = [await response.text(), response.headers.get('location')];
    const prompt = /name="prompt" value="(\w+)"/.exec(page)?.[1];
    if (!location && !prompt) return page;
    url = new URL(location ?? url, url);
    form = prompt && new URLSearchParams({ prompt, login: 'someone', password: 'any' });
  }
  throw new Error('The provider keeps redirecting');
}

test('sign-in, rotating refresh, restart and sign-out against oidc-provider', async () => {
  const { origin, provider } = await startOidcProvider();
  const grants = [];
  provider.on('grant.success', (context) => grants.push(context.oidc.params.grant_type));
  const accepts = async (token) => token && (await provider.AccessToken.find(token))?.aud === server.url;
  const server = await startGuarded({ origin, accepts });
  server.scopes = ['tools'];
  const tokenOf = async (app) => (await app.authorization()).replace('Bearer ', '');
  const expire = async (app) => (await provider.AccessToken.find(await tokenOf(app))).destroy();

  const app = startSignIns(server.url);
  expect(await app.call()).toMatchObject({ code: 'needs-sign-in' });
  expect(await browse(await app.begin())).toContain('Signed in');
  expect(await app.call()).toBe(200);

  await expire(app);
  expect(await Promise.all([app.call(), app.call(), app.call()])).toEqual([200, 200, 200]);
  const restarted = startSignIns(server.url, { home: app.home });
  await expire(restarted);
  expect(await restarted.call()).toBe(200);
  expect(grants).toEqual(['authorization_code', 'refresh_token', 'refresh_token']);

  const last = await tokenOf(restarted);
  await restarted.forget();
  expect(await accepts(last)).toBe(false);
});
