import { expect, test } from 'vitest';
import { looksSecret } from '../../main/contract/secret-like.ts';
import { flagOf, replaceSecrets } from '../../main/secrets/find-secrets.ts';

const RANDOM = 'a1B2c3D4e5F6g7H8i9J0k1L2m3';
const COMMIT = '9fceb02d0ae598e95dc970b74767f19372d61af8';

test.each([
  'Authorization',
  'X-Api-Key',
  'apiKey',
  'GITHUB_PERSONAL_ACCESS_TOKEN',
  'PGPASSWORD',
  'DB_PWD',
  'client_secret',
  'Cookie',
  '--api-key',
  'SECRET_KEY_BASE',
  'DB_PASSWORD_SOURCE',
])('%s holds a secret', (key) => expect(looksSecret(key, 'some-value')).toBe(true));

test.each([
  ['KEYBOARD', 'dvorak'],
  ['TOKEN_FILE', 'token.txt'],
  ['MAX_TOKENS', '4096'],
  ['AUTH_URL', 'https://x.test'],
  ['AUTHOR', 'someone'],
  ['PWD', '/home/me'],
  ['API_KEY', '${KEY}'],
  ['Authorization', 'Bearer ${KEY}'],
  ['USE_AUTH', 'true'],
  ['API_KEY', ''],
  ['GOOGLE_APPLICATION_CREDENTIALS', '/home/me/key.json'],
  ['PROJECT_ID', RANDOM],
  ['SSH_AUTH_SOCK', '/run/user/1000/keyring/ssh'],
  ['SESSION_MANAGER', 'local/host'],
  ['AZURE_KEY_VAULT', 'books'],
  ['JWT_ALGORITHM', 'RS256'],
  ['PACKAGE', 'sk-learn-model-context-server'],
])('%s=%s is no secret', (key, value) => expect(looksSecret(key, value)).toBe(false));

// «» marks what must be found.
test.each([
  ['Authorization', 'Bearer «abc»'],
  ['--password', '«two words&more=x»'],
  ['', '--token=«a b;c»'],
  ['-e', 'DB_PASSWORD=«p@ss»'],
  ['--header', 'Authorization:Bearer «abcdef»'],
  ['-H', 'X-Api-Key: «abc»'],
  ['', 'postgres://me:«p@ss»@db:5432/books?sslmode=require'],
  ['', 'postgres://me:«pa/s?s»@db/books'],
  ['', 'https://«sometoken»@github.com/a/b'],
  ['', 'https://x.test/mcp?a=1&api_key=«abc»&token=«def»'],
  ['', 'https://${HOST}/mcp?key=«abc»&token=${TOKEN}'],
  ['', `https://x.test/s/«${RANDOM}»/mcp`],
  ['', 'https://x.test/«123e4567-e89b-12d3-a456-426614174000»/sse'],
  ['', `«ghp_${RANDOM}»`],
  ['', '${API_KEY:-«abc»}'],
  ['HEADERS', '{"Authorization": "Bearer «abc»", "Version": "2"}'],
  ['', 'Server=db;Password=«abc»;Port=1'],
  ['-c', 'API_KEY=«abc» run --token «def» --port 80'],
  ['', 'Server=db;Password=«a b»;Port=1'],
  ['-c', 'run --password "«a b»"'],
  ['', 'root:«abc»@tcp(db:3306)/books'],
  ['SLACK_WEBHOOK_URL', '«https://hooks.test/a/b»'],
  ['', 'mongodb://me:«abc»@db/books?authSource=admin&authMechanism=SCRAM-SHA-256'],
  ['', 'Server=db;User Id=sa;Password=«a b»'],
  ['--config', "{'password': '«a b»'}"],
  ['--config', '"{\\"apiKey\\":\\"«abc»\\"}"'],
  ['', '-p«hunter22»'],
  ['', 'postgres://${env:USER}:«abc»@db/books'],
  ['', '${keychain:API_KEY:-«abc»}'],
  ['SENTRY_DSN', 'https://${keychain:DSN}@sentry.test/2'],
  ['', '-p8080:80'],
  ['', '-projectPath'],
  ['', 'auth-proxy:latest'],
  ['', 'http://[::1]:3000/@scope'],
  ['', '@scope/auth-token-server@1.2.3'],
  ['', `git+https://github.com/a/b@${COMMIT}`],
  ['', `image@sha256:${COMMIT}`],
  ['', 'https://x.test:8443/auth/mcp?user=a@b.test'],
  ['', 'http://localhost:3000/@scope/mcp'],
  ['', '/home/me/secrets/token'],
  ['', 'postgres://me:${PASSWORD}@db/books'],
])('under %j: %s', (key, marked) => {
  expect(replaceSecrets(key, marked.replace(/[«»]/g, ''), (secret) => `«${secret}»`)).toBe(marked);
});

test('an argument that holds a secret is not the flag of the next', () => {
  const args = ['--token', 'abc', '-phunter22', 'abc'];
  expect(args.map((_arg, index) => flagOf(args, index))).toEqual(['', '--token', '', '']);
});
