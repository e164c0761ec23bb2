import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { basename, join } from 'node:path';
import { expect } from '@playwright/test';
import { root, run } from './home.ts';

/** Starts the app as at login, with no window and with its tray readable. */
export const TRAY_ONLY = ['--hidden', '--require', join(root, 'test/desktop/support/tray-spy.cjs')];

export function trayOf({ electron }) {
  const labels = () =>
    electron.evaluate(() =>
      globalThis.tray.menu?.items
        .filter(({ label }) => label)
        .map(({ label, checked }) => `${checked ? '✓ ' : ''}${label}`),
    );
  return {
    labels,
    icon: async () =>
      basename((await electron.evaluate(() => globalThis.tray.image)) ?? '').replace(/(Template)?\.png/, ''),
    /** Waits for the item whose label starts so, and clicks it. */
    async click(start) {
      const clicked = () =>
        electron.evaluate((_, start) => {
          const item = globalThis.tray.menu?.items.find(({ label }) => label.startsWith(start));
          item?.click();
          return Boolean(item);
        }, start);
      await expect.poll(clicked, `the tray item "${start}"`).toBe(true);
    },
  };
}

/** Follows what the test desktop's notification server is asked to show. */
export async function watchNotifications() {
  await run('dunstctl', ['close-all']);
  const monitor = spawn('dbus-monitor', ["interface='org.freedesktop.Notifications',member='Notify'"]);
  let output = '';
  monitor.stdout.on('data', (chunk) => {
    output += chunk;
  });
  await once(monitor.stdout, 'data');
  const strings = (call) => [...call.matchAll(/^ {3}string "(.*?)"$/gms)].map(([, text]) => text);
  return {
    shown: () =>
      output
        .split('member=Notify')
        .slice(1)
        .map(strings)
        .map(([, , title, body]) => ({ title, body })),
    async click() {
      await expect.poll(async () => (await run('dunstctl', ['count', 'displayed'])).stdout).toMatch(/[1-9]/);
      await run('dunstctl', ['action', '0']);
    },
    stop: () => monitor.kill(),
  };
}
