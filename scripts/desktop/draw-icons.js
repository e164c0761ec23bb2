// Renders the SVG files in assets into the PNG files beside them. Needs rsvg-convert (librsvg).
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { root } from './root.js';

function draw(drawing, size, file, options = []) {
  const args = [...options, `--width=${size}`, `--output=${file}`, `${drawing}.svg`];
  execFileSync('rsvg-convert', args, { cwd: join(root, 'assets'), stdio: 'inherit' });
}

draw('icon', 1024, 'icon.png');
draw('icon', 256, 'window-icon.png');
for (const state of ['healthy', 'degraded', 'stopped']) {
  const template = ['--stylesheet=tray/template.css'];
  draw(`tray/${state}`, 32, `tray/${state}.png`);
  draw(`tray/${state}`, 64, `tray/${state}@2x.png`);
  draw(`tray/${state}`, 20, `tray/${state}Template.png`, template);
  draw(`tray/${state}`, 40, `tray/${state}Template@2x.png`, template);
}
