import { z } from 'zod';
import { returns } from './call.ts';
import type { Channel, calls, Events } from './control.ts';

const preferences = z.object({
  theme: z.enum(['system', 'light', 'dark']),
  launchAtLogin: z.boolean(),
  notifications: z.boolean(),
});
export type Preferences = z.infer<typeof preferences>;

export interface DesktopInfo {
  version: string;
  platform: string;
  /** The gateway runs in a `patchbay serve` that the app attached to. */
  attached: boolean;
}

/** Calls that only the app can answer. */
export const desktopCalls = {
  'desktop.info': returns<DesktopInfo>().given(z.object({})),
  'desktop.preferences': returns<Preferences>().given(preferences.partial()),
  'desktop.copy': returns().given(z.object({ text: z.string() })),
  /** Opens an http or https address in the browser. */
  'desktop.openLink': returns().given(z.object({ url: z.string() })),
  'desktop.showFile': returns().given(z.object({ file: z.string() })),
  /** Null when the dialog is dismissed. */
  'desktop.chooseFile': returns<string | null>().given(
    z.object({ title: z.string(), extensions: z.array(z.string()).optional() }),
  ),
  'desktop.chooseSaveFile': returns<string | null>().given(z.object({ title: z.string(), name: z.string() })),
  'desktop.quit': returns().given(z.object({})),
};

export interface DesktopEvents {
  /** The tray or a notification asks for a place: `/servers`, `/servers/NAME`, `/secrets`, `/board/TASK`, ... */
  'desktop.navigate': { route: string };
  /** The app now talks to another gateway, so every snapshot is stale. */
  'desktop.reconnected': null;
}

/** What the preload script gives the page as `window.patchbay`. */
export interface Bridge extends Channel<typeof calls & typeof desktopCalls, Events & DesktopEvents> {
  /** The path of a dropped File. */
  pathOf(file: unknown): string;
}
