import { sampleTasks } from '../../scripts/bench/board-sample.ts';
import { connectAs, crowd, put, scripted } from '../renderer/support/scenes.ts';
import { gestures } from '../renderer/support/window.ts';
import { expect, test } from './support/fixtures.ts';

/** Scrolls the list up and down for 300 frames, and gives the time between them. Runs in the page. */
async function frameTimes(grid, pixelsPerFrame) {
  const times = [];
  let step = pixelsPerFrame;
  let deepest = 0;
  let previous = await new Promise(requestAnimationFrame);
  while (times.length < 300) {
    const target = grid.scrollTop + step;
    if (target < 0 || target > grid.scrollHeight - grid.clientHeight) step = -step;
    grid.scrollBy(0, step);
    deepest = Math.max(deepest, grid.scrollTop);
    const now = await new Promise(requestAnimationFrame);
    times.push(now - previous);
    previous = now;
  }
  times.sort((a, b) => a - b);
  const at = (share) => Number(times[Math.ceil(times.length * share) - 1].toFixed(1));
  return { p50: at(0.5), p95: at(0.95), max: at(1), deepest, elements: document.querySelectorAll('*').length };
}

// A benchmark, which exists only when it is asked for.
if (process.env.FRAME_TIMES) {
  test('frame times with 200 servers and 100,000 activity rows', async ({ launch, home }) => {
    const app = await launch({ config: [scripted(home, 'busy'), ...crowd(home).slice(1)] });
    const { page, row, go } = gestures(app);
    const measure = (pixelsPerFrame) => page.getByRole('grid').evaluate(frameTimes, pixelsPerFrame);
    const results = {};
    await expect(row('busy')).toContainText('Ready');
    results['servers, at rest'] = await measure(0);
    results['servers, 60 px a frame'] = await measure(60);
    await go('Activity');
    await expect(row('server-').first()).toBeVisible();
    results['activity, 60 px a frame'] = await measure(60);
    results['activity, 9,000 px a frame'] = await measure(9000);

    const { token } = await app.call('token.create', { name: 'load' });
    const agent = await connectAs('load', (await app.call('gateway.overview')).url, `Bearer ${token}`);
    await page.getByRole('grid').evaluate((grid) => grid.scrollTo(0, 0));
    const calls = [];
    const timer = setInterval(() => calls.push(agent.callTool({ name: 'busy__hello', arguments: {} })), 20);
    results['activity, 50 calls a second arriving'] = await measure(0);
    clearInterval(timer);
    await Promise.all(calls);
    await agent.close();
    console.table(results);
  });

  test('frame times with 100,000 tasks', async ({ launch, home }) => {
    const app = await launch();
    await app.call('board.import', { file: put(home, 'tasks.json', sampleTasks(100_000)) });
    const { page, go, choose, toggle } = gestures(app);
    const column = page.getByRole('region', { name: 'Active', exact: true }).locator('.board-cell-scroller');
    const results = {};
    await go('Board');
    await choose('Project', 'main');
    await expect(column.getByRole('link').first()).toBeVisible();
    results['a column, 60 px a frame'] = await column.evaluate(frameTimes, 60);

    const { token } = await app.call('token.create', { name: 'load' });
    const agent = await connectAs('load', (await app.call('gateway.overview')).url, `Bearer ${token}`);
    const claim = { name: 'task_mutate', arguments: { action: 'claim', payload: { projectId: 'main' } } };
    const claims = [];
    const timer = setInterval(() => claims.push(agent.callTool(claim)), 100);
    results['the same, 10 claims a second'] = await column.evaluate(frameTimes, 60);
    clearInterval(timer);
    expect((await Promise.all(claims)).filter(({ isError }) => isError)).toEqual([]);
    await agent.close();

    await toggle('Agent lanes');
    await expect(page.getByRole('region', { name: 'Active, Codex' }).getByRole('link').first()).toBeVisible();
    results['lanes, 60 px a frame'] = await page.locator('.kanban').evaluate(frameTimes, 60);
    console.table(results);
  });
}
