import { AxeBuilder } from '@axe-core/playwright';
import { _electron, expect } from '@playwright/test';
import { unwrap } from '../../../main/contract/problem.ts';
import { connectControl } from '../../../main/control/socket-client.ts';
import { sandboxArguments } from '../../../scripts/desktop/electron-runtime.js';
import { isRoot } from '../../../scripts/desktop/run.js';
import { root, run } from './home.ts';

/** Starts the built app. Resolves before any window opens. */
export async function startApp(home, { args = [], env = {} } = {}) {
  const electron = await _electron.launch({
    args: [...args, root],
    env: { ...home.env, ...env },
    cwd: home.folder,
    chromiumSandbox: !isRoot,
    // Playwright would otherwise force the light theme.
    colorScheme: null,
  });
  const child = electron.process();
  const errors = [];
  electron.on('console', (message) => {
    if (message.type() === 'error') errors.push(`main: ${message.text()}`);
  });
  electron.context().on('console', (message) => {
    if (message.type() === 'error') errors.push(`window: ${message.text()}`);
  });
  electron.context().on('weberror', (failure) => errors.push(`window: ${failure.error().stack}`));
  electron.context().setDefaultTimeout(30_000);

  const app = {
    /** Playwright's ElectronApplication. */
    electron,
    /** The open window, once `window()` has found it. */
    page: undefined,
    /** Console errors so far. Any that is left here at the end fails the test. */
    errors,
    /** Resolves to the exit code. */
    exited: new Promise((resolve) => child.once('exit', (code, signal) => resolve(code ?? signal))),
    cli: home.cli,

    /** Waits for the window, also for one that opens again after it was closed. */
    async window() {
      app.page = electron.windows().find((page) => !page.isClosed()) ?? (await electron.waitForEvent('window'));
      await app.page.waitForURL(/^patchbay:/);
      return app.page;
    },

    /** Makes a control call from outside, as the CLI would. A problem is thrown. */
    async call(name, input = {}) {
      let control;
      await expect.poll(async () => (control = await connectControl(home.path)), 'the control socket').toBeDefined();
      try {
        return unwrap(await control.call(name, input));
      } finally {
        control.close();
      }
    },

    /** Each server's state, by name. */
    states: async () =>
      Object.fromEntries((await app.call('gateway.overview')).servers.map(({ name, health }) => [name, health.state])),

    closeWindow: () => electron.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].close()),

    /** Starts the app a second time, and waits for that process to end. */
    launchAgain: async () =>
      run(await electron.evaluate(() => process.execPath), [root, ...sandboxArguments], { env: home.env }),

    /** Makes a call through the window's bridge, and gives its outcome. The `desktop.*` calls exist only there. */
    callFromPage: (name, input = {}) => app.page.evaluate((call) => window.patchbay.call(...call), [name, input]),

    /** Fails on any serious or critical axe violation in what the window shows now, in either theme. */
    async checkAccessibility() {
      for (const theme of ['dark', 'light']) {
        await app.setTheme(theme);
        // Legacy mode stays in this page: Electron cannot open the blank one that axe would use.
        const { violations } = await new AxeBuilder({ page: app.page })
          .setLegacyMode()
          .options({ preload: false })
          .analyze();
        const serious = violations
          .filter(({ impact }) => impact === 'serious' || impact === 'critical')
          .flatMap(({ id, nodes }) => nodes.map((node) => `${id} at ${node.target}: ${node.failureSummary}`));
        expect(serious, `axe violations in the ${theme} theme`).toEqual([]);
      }
    },

    /** Sets the theme, and waits until colours have stopped changing. */
    async setTheme(theme) {
      unwrap(await app.callFromPage('desktop.preferences', { theme }));
      const applied = (scheme) =>
        matchMedia(`(prefers-color-scheme: ${scheme})`).matches &&
        !document.getAnimations().some((animation) => animation instanceof CSSTransition);
      await expect.poll(() => app.page.evaluate(applied, theme)).toBe(true);
    },

    /** Answers the next file dialogs, which Playwright cannot drive, with this path. */
    answerDialogs: (file) =>
      electron.evaluate(({ dialog }, filePath) => {
        dialog.showOpenDialog = async () => ({ canceled: false, filePaths: [filePath] });
        dialog.showSaveDialog = async () => ({ canceled: false, filePath });
      }, file),

    clipboard: () => electron.evaluate(({ clipboard }) => clipboard.readText()),

    async quit() {
      if (child.exitCode === null && child.signalCode === null) await electron.close();
      await app.exited;
    },
  };
  return app;
}
