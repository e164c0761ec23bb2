import { rmSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const root = fileURLToPath(new URL('..', import.meta.url));
rmSync(`${root}out/cli`, { recursive: true, force: true });

// Split into chunks, so that what is imported on first use is also read and compiled on first use.
await build({
  absWorkingDir: root,
  entryPoints: ['main/cli/patchbay.ts'],
  outdir: 'out/cli',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  mainFields: ['module', 'main'],
  external: ['keytar', '@photostructure/sqlite'],
  // Bundled CommonJS packages still require Node's own modules.
  banner: {
    js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
  },
  logLevel: 'warning',
});
