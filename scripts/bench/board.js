// Node 20 cannot run TypeScript, so the benchmark is bundled first. The bundle must sit where it finds SQLite.
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const bundle = new URL('../../out/bench/board.js', import.meta.url);
await build({
  entryPoints: [fileURLToPath(new URL('board.ts', import.meta.url))],
  outfile: fileURLToPath(bundle),
  bundle: true,
  format: 'esm',
  platform: 'node',
  packages: 'external',
});
await import(bundle.href);
