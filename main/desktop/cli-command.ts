import { dirname, join, relative } from 'node:path';
import { app } from 'electron';
import { appImage } from './app-image.ts';

/** How another program runs this install's CLI: the app's own binary, as Node. */
export function cliCommand(): { command: string; args: string[]; env: Record<string, string> } {
  const script = join(app.getAppPath(), 'out', 'cli', 'patchbay.js');
  const env = { ELECTRON_RUN_AS_NODE: '1' };
  const image = appImage();
  if (!image) return { command: process.execPath, args: [script], env };

  // An AppImage is mounted at another path on each launch, so the script is found from the binary once that runs.
  const inside = JSON.stringify(relative(dirname(process.execPath), script));
  const loader = `import(url.pathToFileURL(process.argv[1] = path.join(process.execPath, '..', ${inside})))`;
  // The last argument only holds the script's place. Without it the image's launcher may put it first, where Node refuses it.
  return { command: image, args: ['-e', loader, '--', '--no-sandbox'], env };
}
