import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { put, scripted } from '../renderer/support/scenes.ts';
import { gestures } from '../renderer/support/window.ts';
import { expect, test } from './support/fixtures.ts';

const SECRET = 'sk-source-0123456789abcdefghij';

test('Secrets names where each value comes from, and shows none', async ({ launch, home }) => {
  put(home, 'patchbay/.env', `FILE_KEY=${SECRET}-file\n`);
  const env = { A: '${SHELL_KEY}', B: '${FILE_KEY}', C: '${REGION:-eu}' };
  const app = await launch({ config: [{ ...scripted(home, 'notes'), env }], env: { SHELL_KEY: `${SECRET}-shell` } });
  const { page, press, submit, dialog, row, go, look } = gestures(app);
  await go('Secrets');
  await expect(row('SHELL_KEY')).toContainText('Environment');
  await expect(row('FILE_KEY')).toContainText('.env file');
  await expect(row('REGION')).toContainText('Default in the file');
  await look('secrets-sources');
  expect(await page.content()).not.toContain(SECRET);
  await press('Set SHELL_KEY');
  await expect(dialog).toContainText('also set in the environment, which comes first');
  await look('secret-overridden');
  await submit('Cancel');
  await row('FILE_KEY').getByRole('link').press('Enter');
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('notes');
});

test('with no keychain the window says so, and no secret is saved as plain text', async ({ launch, home }) => {
  test.skip(process.platform !== 'linux', 'Only on Linux can a user be without a keychain.');
  const config = '# My servers\ntools: []\n';
  const app = await launch({ config, env: { DBUS_SESSION_BUS_ADDRESS: `unix:path=${join(home.folder, 'no-bus')}` } });
  const { page, press, dialog, field, go, look } = gestures(app);
  await go('Secrets');
  await expect(page.getByRole('main').getByRole('alert')).toContainText('keychain');
  await expect(page.getByText('No secrets yet')).toBeHidden();
  await look('secrets-no-keychain');

  await go('Servers');
  await press('Add server');
  await field('Name').fill('notes');
  await field('Command').fill('notes-server');
  await press('Add variable');
  await field('Variable 1 name').fill('API_KEY');
  await field('Variable 1 value').fill(SECRET);
  await press('Save', dialog);
  await expect(dialog.getByRole('alert')).toContainText('keychain');
  await expect(field('Variable 1 value')).toHaveValue(SECRET);
  expect(readFileSync(home.configFile, 'utf8')).toBe(config);
});
