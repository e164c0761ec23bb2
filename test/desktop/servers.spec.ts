import { readFileSync, writeFileSync } from 'node:fs';
import { stringify } from 'yaml';
import { put, scripted } from '../renderer/support/scenes.ts';
import { startSignInServer } from '../renderer/support/sign-in-server.ts';
import { gestures } from '../renderer/support/window.ts';
import { expect, test } from './support/fixtures.ts';

const SECRET = 'sk-window-0123456789abcdefghij';
const project = (...entries) => stringify({ tools: entries.map((entry) => ({ type: 'mcp', ...entry })) });

test('every state that needs the user has one button that fixes it', async ({ launch, home, defer }) => {
  const crm = await startSignInServer();
  defer(crm.stop);
  const late = scripted(home, 'late');
  const app = await launch({
    config: [
      { ...scripted(home, 'tracker'), env: { KEY: '${TRACKER_KEY}' } },
      { ...scripted(home, 'wiki'), env: { KEY: '${TRACKER_KEY}' } },
      { name: 'crm', transport: 'http', url: `http://127.0.0.1:${crm.port}/mcp` },
      { ...late, args: [`${home.folder}/late.mjs`, late.args[1]] },
      { name: 'socket', transport: 'websocket', url: 'ws://127.0.0.1:1' },
    ],
  });
  const { page, press, submit, dialog, field, row, attention, go, menu, toggle, drop, look } = gestures(app);
  await expect(attention('crm').getByRole('button')).toHaveText('Sign in');
  await expect(attention('late').getByRole('timer')).toContainText('Next try in');
  await look('servers-attention');

  await test.step('one missing secret is one notice, and setting it starts both servers', async () => {
    await press('Set secret', attention('tracker and 1 more'));
    await field('Value').fill(SECRET);
    await look('secret-dialog');
    await submit('Save');
    await expect(row('tracker')).toContainText('Ready');
    await expect(row('wiki')).toContainText('Ready');
  });

  await test.step('a server that keeps failing shows why, and is retried', async () => {
    await attention('late').getByRole('link').press('Enter');
    await expect(page.locator('.timeline')).toContainText('Retrying');
    await look('server-retrying');
    await press('Retry now');
    put(home, 'late.mjs', readFileSync(late.args[0], 'utf8'));
    await press('Restart');
    await expect(page.getByRole('main').locator('header')).toContainText('Ready');
    await go('Servers');
  });

  await test.step('signing in opens one page, and signing out asks again', async () => {
    await app.electron.evaluate(({ shell }) => {
      globalThis.opened = [];
      shell.openExternal = async (url) => void globalThis.opened.push(url);
    });
    const opened = () => app.electron.evaluate(() => globalThis.opened);
    await press('Sign in');
    await expect.poll(opened).toHaveLength(1);
    await look('sign-in');
    await fetch((await opened())[0]);
    await expect(dialog).toBeHidden();
    await expect(row('crm')).toContainText('Ready');

    await row('crm').press('Enter');
    await menu('More actions for crm', 'Sign out');
    await press('Sign in');
    await expect.poll(opened).toHaveLength(2);
    await press('Use another browser');
    const redirect = (await fetch((await opened())[1], { redirect: 'manual' })).headers.get('location');
    await field('Address after signing in').fill(redirect);
    await page.keyboard.press('Enter');
    await expect(page.getByRole('main').locator('header')).toContainText('Ready');
    await go('Servers');
  });

  await test.step('a bad entry opens in the editor at its line, and can be switched off', async () => {
    await press('Edit file', attention('socket'));
    await expect(page.locator('.cm-activeLine')).toContainText('transport: websocket');
    await expect(dialog.getByRole('list', { name: 'Problems' })).toContainText('websocket');
    await page.keyboard.press('Escape');
    await toggle('Enable socket');
    await expect(row('socket')).toContainText('Disabled');
    await expect(attention('')).toHaveCount(0);
  });

  await test.step('a linked file starts nothing until it is approved, and again after it changes', async () => {
    const shop = { ...scripted(home, 'shop'), env: { KEY: '${TRACKER_KEY}' } };
    await app.answerDialogs(put(home, 'shop/agent.yaml', project(shop)));
    await menu('More server actions', 'Link a project');
    await expect(dialog).toContainText('TRACKER_KEY');
    await expect(dialog).not.toContainText(SECRET);
    await look('link-review');
    expect(await app.states()).toMatchObject({ shop: 'needs-approval' });
    await submit('Approve 1 server');
    await expect(row('shop')).toContainText('Ready');

    put(home, 'shop/agent.yaml', project({ ...shop, args: [...shop.args, '--changed'] }));
    await press('Review', attention('shop'));
    await expect(dialog).toContainText('--changed');
    await submit('Not now');
  });

  await test.step('a dropped file with a name that is taken says so, and can be unlinked', async () => {
    await drop(put(home, 'blog/agent.yaml', project(scripted(home, 'wiki'))));
    await expect(dialog.getByRole('status').filter({ hasText: 'wiki' })).toBeVisible();
    await look('link-name-taken');
    await press('Edit file', dialog);
    await expect(page.locator('.cm-activeLine')).toContainText('type: mcp');
    await submit('Cancel');
    await menu('More server actions', 'Linked files');
    await expect(dialog.getByRole('listitem')).toHaveCount(2);
    await look('linked-files');
    await press('Unlink', dialog.getByRole('listitem').filter({ hasText: 'blog' }));
    await expect(dialog.getByRole('listitem')).toHaveCount(1);
    await press('Undo');
    await press('Unlink', dialog.getByRole('listitem').filter({ hasText: 'blog' }));
    await expect(dialog.getByRole('listitem')).toHaveCount(1);
    await submit('Close');
  });

  await test.step('Secrets tells who uses a secret, and replaces and deletes it', async () => {
    await go('Secrets');
    await press('Add secret');
    await field('Name').fill('SPARE');
    await field('Value').fill(`${SECRET}-spare`);
    await submit('Save');
    await expect(row('SPARE')).toContainText('Unused');
    await expect(row('TRACKER_KEY')).toContainText(/Keychain.*tracker, wiki/);
    await press('Replace SPARE');
    await field('Value').fill(`${SECRET}-new`);
    await submit('Save');
    await press('Delete TRACKER_KEY');
    await submit('Delete');
    await expect(row('TRACKER_KEY')).toContainText('Missing');
    await look('secrets');
    expect(await page.content()).not.toContain(SECRET);
    await press('Delete SPARE');
    await submit('Delete');
  });
});

test('the form and the YAML editor change only what was edited', async ({ launch, home, defer }) => {
  const { command, args } = scripted(home, 'notes');
  const original = `\uFEFF# My servers\r\ntools:\r\n  - name: old   # keep me\r\n    type: mcp\r\n    command: old-tool\r\n    enabled: false\r\nmodel: {name: any}\r\n`;
  const app = await launch({ config: original });
  const { page, press, submit, dialog, field, row, attention, go, menu, segment, look } = gestures(app);
  const saved = () => readFileSync(home.configFile, 'utf8');
  const editOutside = (from, to) => writeFileSync(home.configFile, saved().replace(from, to));

  await test.step('a new server is checked as it is typed, and tested before it is saved', async () => {
    await press('Add server');
    await field('Name').fill('old');
    await expect(field('Name')).toHaveAccessibleDescription(/old/);
    await field('Name').fill('notes');
    await segment('HTTP');
    await field('URL').fill('not an address');
    await expect(field('URL')).toHaveAttribute('aria-invalid', 'true');
    await press('Add header');
    await press('Advanced');
    await look('form-remote');
    await press('Advanced');

    await segment('Command (stdio)');
    await field('Command').fill('no-such-command-here');
    await press('Test connection');
    await expect(dialog.getByRole('alert')).toContainText('no-such-command-here');
    await field('Command').fill([command, ...args].map((word) => `"${word}"`).join(' '));
    await press('Add variable');
    await expect(field('Arguments')).toHaveValue(args.join('\n'));
    await field('Variable 1 name').fill('API_KEY');
    await field('Variable 1 value').fill(SECRET);
    await press('Add variable');
    await field('Variable 2 name').fill('TEAM');
    await field('Variable 2 value').fill('not-like-a-secret');
    await press('Keychain: store variable 2 there');
    await press('Test connection');
    await expect(dialog).toContainText('It listed 1 tool');
    await look('form-local');
    expect(saved()).toBe(original);

    await submit('Save');
    for (const name of ['NOTES_API_KEY', 'NOTES_TEAM']) defer(() => home.cli(['secret', 'delete', name]));
    await expect(row('notes')).toContainText('Ready');
    expect(saved()).toMatch(/API_KEY: .?\$\{keychain:NOTES_API_KEY\}.*\r\n +TEAM: .?\$\{keychain:NOTES_TEAM\}/);
    expect(saved().replace(/ {2}- name: notes.*(?=model)/s, '')).toBe(original);
  });

  await test.step('an edit made outside while the form is open is never overwritten', async () => {
    await row('old-tool').press('Enter');
    await press('Edit');
    await field('Description').fill('Typed here');
    editOutside('old-tool', 'outside-tool');
    await expect(dialog).toContainText('changed outside');
    await press('Save', dialog);
    expect(saved()).not.toContain('Typed here');
    await press('Load the change');
    await expect(field('Command')).toHaveValue('outside-tool');
    await submit('Save');
    expect(saved()).toMatch(/# keep me.*outside-tool.*Typed here|# keep me.*Typed here.*outside-tool/s);
  });

  await test.step('removing a server is undone byte for byte', async () => {
    const before = saved();
    await menu('More actions for old', 'Remove');
    await expect(row('notes')).toBeVisible();
    await expect(row('outside-tool')).toBeHidden();
    await page.keyboard.press('F6');
    await expect(page.locator('.toasts:focus-within')).toBeVisible();
    await press('Undo');
    await expect(row('outside-tool')).toBeVisible();
    expect(saved()).toBe(before);
  });

  await test.step('the YAML editor marks problems in place, and keeps the other bytes', async () => {
    const before = saved();
    await row('outside-tool').press('Enter');
    await press('Edit');
    await segment('YAML');
    await expect(page.locator('.cm-activeLine')).toContainText('keep me');
    await page.keyboard.insertText('\n    tiemout: 5');
    await expect(page.locator('.cm-lintRange', { hasText: 'tiemout: 5' })).toBeVisible();
    await expect(dialog.getByRole('list', { name: 'Problems' })).toContainText('timeout');
    await look('yaml-editor');
    await page.keyboard.press('Escape');
    await expect(dialog).toContainText('Discard your changes?');
    await submit('Cancel');
    await field('YAML text').press('ControlOrMeta+s');
    await expect(dialog).toBeHidden();
    expect(saved()).toBe(before.replace('# keep me', '# keep me\r\n    tiemout: 5'));
  });

  await test.step('a file that no longer parses is named, and the editor does not save over it', async () => {
    await go('Servers');
    await menu('More server actions', 'Edit agent.yaml');
    await expect(field('YAML text')).toBeFocused();
    await page.keyboard.insertText(' and mine');
    editOutside('{name: any}', '{name: [');
    await expect(dialog).toContainText('changed outside');
    await press('Save', dialog);
    await press('Load the file');
    await expect(field('YAML text')).not.toContainText('and mine');
    expect(saved()).not.toContain('and mine');
    await submit('Cancel');
    await expect(attention('agent.yaml line')).toBeVisible();
    await look('servers-bad-file');
    await expect(row('notes')).toContainText('Ready');
  });
});
