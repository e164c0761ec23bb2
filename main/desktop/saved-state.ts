import type { Rectangle } from 'electron';
import ElectronStore from 'electron-store';
import type { Preferences } from '../contract/desktop.ts';

interface Saved extends Pick<Preferences, 'theme' | 'notifications'> {
  window?: { bounds: Rectangle; maximized: boolean };
}

export type SavedState = ElectronStore<Saved>;

/** What only the app needs to remember. It is little enough that a file which no longer parses starts afresh. */
export const openSavedState = (): SavedState =>
  new ElectronStore<Saved>({
    name: 'app',
    defaults: { theme: 'system', notifications: true },
    clearInvalidConfig: true,
  });
