// Times tool_search on 5,000 tools, and lists as 200 servers arrive: npm run bench -- search FOLDER
import { readRows, sampleCatalog } from './sample-catalog.ts';

const REQUESTS = {
  keywords: ['create pdf', 'stock price history', 'list files', 'browser screenshot', '天气 查询'],
  'multi-step': [
    'Find recent papers about diffusion models, read the best three, and put a survey in a Word document at ~/survey.docx',
    'Get the top stories and their comments, draw a bar chart of the scores, then save a summary to /notes/news.md',
    'Read the figures in q3.xlsx, calculate each share, make a pie chart, add it to a new presentation and export a PDF',
    '帮我查一下明天从上海到杭州的火车票，再看看杭州的天气，最后把行程写入文件',
  ],
};
const ROUNDS = 100;

const [folder] = process.argv.slice(3);
if (!folder) {
  console.error('Usage: npm run bench -- search FOLDER, as for scripts/check-catalog.js');
  process.exit(2);
}
const real = readRows(folder);

/** The real tools over and over, 50 to a server. */
const rowsOf = (count: number) =>
  Array.from({ length: count }, (_, at) => {
    const row = real[at % real.length];
    return { ...row, server: `server${Math.floor(at / 50)}`, tool: `${row.tool}_${at % 50}` };
  });

async function milliseconds(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

const { search } = sampleCatalog(rowsOf(5000));
console.log(`first search, which builds the index: ${(await milliseconds(() => search('first'))).toFixed(0)} ms`);
for (const [kind, requests] of Object.entries(REQUESTS)) {
  const times: number[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    for (const request of requests) times.push(await milliseconds(() => search(request)));
  }
  times.sort((a, b) => a - b);
  const at = (share: number) => times[Math.floor(times.length * share)].toFixed(2);
  console.log(`${kind}: median ${at(0.5)} ms, 95th percentile ${at(0.95)} ms`);
}

for (const count of [1000, 10_000]) {
  const rows = rowsOf(count);
  const time = await milliseconds(() => sampleCatalog(rows, (list) => list()));
  console.log(`${count} tools, pinned and listed again after each server: ${time.toFixed(0)} ms`);
}
