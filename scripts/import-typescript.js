import { basename } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

/** Node 20 cannot run TypeScript, so the file is bundled first, to a place from which it finds the packages. */
export async function importTypeScript(url) {
  const entry = fileURLToPath(url);
  const bundle = new URL(`../out/bench/${basename(entry, '.ts')}.js`, import.meta.url);
  const options = { bundle: true, format: 'esm', platform: 'node', packages: 'external' };
  await build({ ...options, entryPoints: [entry], outfile: fileURLToPath(bundle) });
  return import(bundle.href);
}
