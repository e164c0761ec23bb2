// Renders assets/drawings into the PNG files beside it. Needs rsvg-convert (librsvg).
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { root } from './root.js';

function draw(drawing, size, file, options = []) {
  const args = [...options, `--width=${size}`, `--output=${file}`, `drawings/${drawing}.svg`];
  execFileSync('rsvg-convert', args, { cwd: join(root, 'assets'), stdio: 'inherit' });
}

draw('app', 1024, 'icon.png');
draw('app', 256, 'window-icon.png');
for (const state of ['healthy', 'degraded', 'stopped']) {
  const template = ['--stylesheet=drawings/template.css'];
  draw(state, 32, `tray/${state}.png`);
  draw(state, 64, `tray/${state}@2x.png`);
  draw(state, 20, `tray/${state}Template.png`, template);
  draw(state, 40, `tray/${state}Template@2x.png`, template);
}
