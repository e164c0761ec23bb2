import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from './support/fixtures.ts';
import { root } from './support/home.ts';
import { listen } from './support/remote-servers.ts';

const inWindow = (app, work, argument = undefined) =>
  app.electron.browserWindow(app.page).then((window) => window.evaluate(work, argument));

test('the page has no Node, network, inline code, permission or way out', async ({ launch, defer }) => {
  let requests = 0;
  const { port, stop } = await listen((_, response) => response.end(String(++requests)));
  defer(stop);
  const url = `http://127.0.0.1:${port}/`;
  const app = await launch();
  await expect(app.page.getByRole('navigation')).toBeVisible();
  expect(app.errors).toEqual([]);

  const seen = await app.page.evaluate(async (url) => {
    const add = (tag, fields) => document.head.appendChild(Object.assign(document.createElement(tag), fields));
    const { nonce } = document.querySelector('meta[property="csp-nonce"]');
    add('script', { textContent: 'window.ran = true', nonce });
    add('style', { textContent: 'body { --plain: 1 }' });
    add('style', { textContent: 'body { --nonced: 1 }', nonce });
    const style = getComputedStyle(document.body);
    const result = {
      node: [typeof require, typeof process],
      inlineScript: window.ran ?? false,
      styles: [style.getPropertyValue('--plain'), style.getPropertyValue('--nonced')],
      fetch: await fetch(url, { mode: 'no-cors' }).then(
        () => 'sent',
        () => 'refused',
      ),
      image: await Object.assign(new Image(), { src: url })
        .decode()
        .catch(() => 'refused'),
      popup: window.open(url),
      permission: await Notification.requestPermission(),
    };
    return result;
  }, url);
  expect(seen).toEqual({
    node: ['undefined', 'undefined'],
    inlineScript: false,
    styles: ['', '1'],
    fetch: 'refused',
    image: 'refused',
    popup: null,
    permission: 'denied',
  });

  for (const link of ['file:///', 'patchbay://app/index.html', 'not a link']) {
    expect(await app.callFromPage('desktop.openLink', { url: link })).toMatchObject({
      problem: { code: 'link-refused' },
    });
  }
  expect(await app.callFromPage('desktop.copy', { text: 7 })).toMatchObject({ ok: false });
  expect(await app.callFromPage('constructor')).toMatchObject({ ok: false });

  const prevented = await inWindow(
    app,
    ({ webContents }, url) => {
      void webContents.executeJavaScript(`location.href = ${JSON.stringify(url)}`);
      return new Promise((resolve) =>
        webContents.once('will-frame-navigate', (event) => resolve(event.defaultPrevented)),
      );
    },
    url,
  );
  expect(prevented).toBe(true);
  expect(requests).toBe(0);
  // The refusals above are reported on the console.
  app.errors.length = 0;
});

test('only the app’s own window is answered, and only the page’s own files are served', async ({ launch }) => {
  const app = await launch();
  const outcome = await app.electron.evaluate(
    async ({ BrowserWindow }, preload) => {
      const { session } = BrowserWindow.getAllWindows()[0].webContents;
      const other = new BrowserWindow({ show: false, webPreferences: { preload } });
      await other.loadURL('data:text/html,');
      const paths = ['index.html', '../main/index.js', '..%2Fmain%2Findex.js'];
      return {
        call: await other.webContents.executeJavaScript(`window.patchbay.call('secret.list', {}).catch(String)`),
        statuses: await Promise.all(paths.map(async (path) => (await session.fetch(`patchbay://app/${path}`)).status)),
      };
    },
    join(root, 'out/preload/index.cjs'),
  );
  expect(outcome).toEqual({ call: expect.stringContaining('Only the Patchbay window'), statuses: [200, 404, 404] });
  app.errors.length = 0;
});

test('the theme and the bounds are kept, within the screen and within the home', async ({ launch, home }) => {
  const first = await launch();
  await first.setTheme('dark');
  await inWindow(first, (window) => window.setBounds({ x: 1000, y: 60, width: 900, height: 600 }));
  await expect.poll(() => first.page.evaluate(() => outerWidth)).toBe(900);
  await first.quit();
  expect(existsSync(join(home.path, 'desktop/app.json'))).toBe(true);

  const second = await launch();
  expect(await second.page.evaluate(() => matchMedia('(prefers-color-scheme: dark)').matches)).toBe(true);
  const bounds = await inWindow(second, (window) => window.getBounds());
  expect(bounds).toMatchObject({ width: 900, height: 600 });
  const screenWidth = await second.page.evaluate(() => screen.width);
  expect(bounds.x + bounds.width).toBeLessThanOrEqual(screenWidth + 2);
});

test('launch at login is off until asked for, and names this home', async ({ launch, home }) => {
  test.skip(process.platform !== 'linux', 'Elsewhere the login items are the real user’s');
  const app = await launch();
  const preferences = async (change) => (await app.callFromPage('desktop.preferences', change)).value;
  expect(await preferences({})).toEqual({ theme: 'system', notifications: true, launchAtLogin: false });

  expect(await preferences({ launchAtLogin: true })).toMatchObject({ launchAtLogin: true });
  const folder = join(home.folder, '.config/autostart');
  const [entry] = readdirSync(folder);
  expect(readFileSync(join(folder, entry), 'utf8')).toContain(`"--hidden" "--home=${home.path}"`);

  expect(await preferences({ launchAtLogin: false })).toMatchObject({ launchAtLogin: false });
  expect(readdirSync(folder)).toEqual([]);
});
