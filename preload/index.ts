import { contextBridge, ipcRenderer, webUtils } from 'electron';
import type { Bridge } from '../main/contract/desktop.ts';
import { CALL_CHANNEL, EVENT_CHANNEL } from '../main/contract/ipc.ts';

const listeners = new Set<Parameters<Bridge['subscribe']>[0]>();

ipcRenderer.on(EVENT_CHANNEL, (_, event) => {
  for (const listener of [...listeners]) listener(event);
});

const bridge: Bridge = {
  call: (name, input) => ipcRenderer.invoke(CALL_CHANNEL, name, input),
  subscribe(listener) {
    listeners.add(listener);
    return () => void listeners.delete(listener);
  },
  pathOf: (file) => (file instanceof File ? webUtils.getPathForFile(file) : ''),
};

contextBridge.exposeInMainWorld('patchbay', bridge);
