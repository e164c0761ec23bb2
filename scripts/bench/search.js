import { importTypeScript } from '../import-typescript.js';

await importTypeScript(new URL('search.ts', import.meta.url));
