import { join } from 'node:path';
import { root } from './root.js';

const suffix = process.arch === 'x64' ? '' : `-${process.arch}`;

const LAYOUTS = {
  linux: { folder: `linux${suffix}-unpacked`, app: 'patchbay-desktop', resources: 'resources' },
  darwin: { folder: `mac${suffix}/Patchbay.app/Contents`, app: 'MacOS/Patchbay', resources: 'Resources' },
  win32: { folder: `win${suffix}-unpacked`, app: 'Patchbay.exe', resources: 'resources' },
};

const layout = LAYOUTS[process.platform];
const folder = join(root, 'dist', layout.folder);

/** Where `npm run package` puts things on this system. */
export const packaged = {
  folder,
  app: join(folder, layout.app),
  resources: join(folder, layout.resources),
  command: join(folder, layout.resources, 'bin', process.platform === 'win32' ? 'patchbay.cmd' : 'patchbay'),
};
