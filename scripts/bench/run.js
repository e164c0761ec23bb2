// npm run bench -- [calls|scale|search|board]
import { availableParallelism, cpus } from 'node:os';
import { importTypeScript } from '../import-typescript.js';
import { buildCli } from '../scratch-gateway.js';
import { callCost, costAtSize } from './gateway.js';

const PARTS = {
  async calls() {
    const rows = {};
    for (const transport of ['stdio', 'http']) {
      for (const era of ['legacy', 'modern']) rows[`${transport}, ${era}`] = await callCost(transport, era);
    }
    console.table(rows);
  },
  async scale() {
    console.table({
      '20 servers, 1,000 tools, 10 agents': await costAtSize(20, 10),
      '200 servers, 10,000 tools, 100 agents': await costAtSize(200, 100),
    });
  },
  search: () => importTypeScript(new URL('search.ts', import.meta.url)),
  board: () => importTypeScript(new URL('board.ts', import.meta.url)),
};

const asked = process.argv.slice(2);
if (!asked.every((name) => Object.hasOwn(PARTS, name))) {
  console.error(`Usage: npm run bench -- [${Object.keys(PARTS).join('|')}]`);
  process.exit(2);
}
buildCli();
console.log(`Node ${process.version}, ${availableParallelism()} cores of ${cpus()[0].model}`);
for (const name of asked.length > 0 ? asked : Object.keys(PARTS)) {
  console.log(`\n${name}`);
  await PARTS[name]();
}
