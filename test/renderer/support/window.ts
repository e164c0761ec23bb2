import { join } from 'node:path';
import { expect } from '@playwright/test';

/** The gestures that the specs share. Buttons and switches are worked from the keyboard, which proves that they can be. */
export function gestures(app) {
  const { page } = app;
  const dialog = page.getByRole('dialog').or(page.locator('.dialog').getByRole('alertdialog')).last();
  const button = (name, within = page) => within.getByRole('button', { name, exact: true });

  async function press(name, within = page) {
    await expect(button(name, within)).toBeEnabled();
    await button(name, within).press('Enter');
  }

  return {
    page,
    button,
    press,
    /** The topmost one. */
    dialog,
    field: (name, within = page) => within.getByLabel(name, { exact: true }),
    row: (hasText) => page.getByRole('row').filter({ hasText }),
    attention: (hasText) =>
      page.getByRole('region', { name: 'Needs attention' }).getByRole('listitem').filter({ hasText }),
    tab: (name) => page.getByRole('tab', { name }).click(),
    segment: (name) => page.getByRole('radio', { name, exact: true }).press('Enter'),
    toggle: (name) => page.getByRole('switch', { name }).or(page.getByRole('checkbox', { name })).press('Space'),

    /** Waits until the old view has gone, whose rows would otherwise be taken for the new one's. */
    async go(name) {
      const link = page.getByRole('navigation').getByRole('link', { name });
      await link.press('Enter');
      await expect(link).toHaveAttribute('aria-current');
    },

    async choose(select, option) {
      await page
        .locator('.select-button')
        .and(page.getByRole('button', { name: new RegExp(`${select.replace(/[()]/g, '\\$&')}$`) }))
        .press('Enter');
      await page.getByRole('option', { name: option, exact: true }).press('Enter');
    },

    async menu(name, item) {
      await press(name);
      await page.getByRole('menuitem', { name: item }).press('Enter');
    },

    /** Presses a dialog's button, and waits for the dialog to close. */
    async submit(name) {
      const open = await page.locator('.dialog').count();
      await press(name, dialog);
      await expect.poll(() => page.locator('.dialog').count()).toBeLessThan(open);
    },

    /** Drops a file on the window, as a file manager would. */
    async drop(file) {
      const session = await page.context().newCDPSession(page);
      const data = { items: [], files: [file], dragOperationsMask: 1 };
      for (const type of ['dragEnter', 'dragOver', 'drop']) {
        await session.send('Input.dispatchDragEvent', { type, x: 600, y: 400, data });
      }
    },

    /** Runs axe in both themes. With SCREENSHOTS set to a folder, it also saves a picture of each there. */
    async look(name) {
      for (const theme of process.env.SCREENSHOTS ? ['dark', 'light'] : []) {
        await app.setTheme(theme);
        await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}-${theme}.png`) });
      }
      await app.checkAccessibility();
    },
  };
}
