import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { put, scripted, tool } from '../renderer/support/scenes.ts';
import { gestures } from '../renderer/support/window.ts';
import { connectAgent } from './support/agent.ts';
import { expect, test } from './support/fixtures.ts';
import { createHome, root } from './support/home.ts';

async function openBoard(launch, options) {
  const app = await launch(options);
  const { page } = app;
  await page.getByRole('link', { name: 'Board', exact: true }).click();
  const cell = (name) => page.getByRole('region', { name, exact: true });
  return {
    app,
    page,
    cell,
    look: gestures(app).look,
    card: (name, title) => cell(name).getByRole('link', { name: title }),
    dialog: page.getByRole('dialog'),
    button: (name) => page.getByRole('button', { name, exact: true }),
    async choose(select, option) {
      await page.getByRole('button', { name: new RegExp(`${select}$`) }).click();
      await page.getByRole('option', { name: option }).click();
    },
    async press(...keys) {
      for (const key of keys) await page.keyboard.press(key);
    },
  };
}

/** An agent's `task_mutate`, on whatever version the task has by then. */
async function agentOf(cli, defer, name) {
  const client = await connectAgent(cli, name);
  defer(() => client.close());
  const call = async (tool, args) => (await client.callTool({ name: tool, arguments: args })).structuredContent.task;
  return async (action, payload) => {
    const locked = !['create', 'comment', 'claim'].includes(action);
    const { updatedAt } = locked ? await call('task_get', { id: payload.id }) : {};
    return call('task_mutate', { action, payload: { ...payload, updatedAt } });
  };
}

const importTasks = (cli, tasks) =>
  cli(['task', 'import', '-'], { input: JSON.stringify(tasks.map((task) => ({ projectId: 'shop', ...task }))) });

test('a person and an agent take a task from an empty board to the archive', async ({ launch, home, defer }) => {
  const { page, card, dialog, button, choose, press, look } = await openBoard(launch);
  await expect(page.getByText('No tasks yet')).toBeVisible();
  await look('board-empty');
  await button('Create a task').click();
  await dialog.getByLabel('Project').fill('shop');
  await dialog.getByLabel('Title').fill('Fix login');
  await dialog
    .getByLabel('Description')
    .fill('**Soon** <b>raw</b> ![shot](http://127.0.0.1:9/a.png) [run](javascript:alert(1))');
  await dialog.getByLabel('Acceptance criteria').fill('Has a test\nWorks in Safari');
  await look('task-new');
  await press('Control+Enter');
  await expect(card('Active', 'Fix login')).toBeVisible();

  const claude = await agentOf(home.cli, defer, 'claude-code');
  await claude('claim', { projectId: 'shop' });
  await claude('block', { id: 'T-1', reason: 'Needs an account' });
  await expect(card('In progress', 'Fix login')).toContainText('Blocked');
  await card('In progress', 'Claude Code').click();
  await expect(dialog.locator('.markdown')).toHaveText('Soon <b>raw</b> [Image: shot] run');
  await expect(dialog.locator('.markdown :is(img, b, [href^=javascript])')).toHaveCount(0);
  await dialog.getByText('Has a test', { exact: true }).click();
  await dialog.getByText('Works in Safari', { exact: true }).click();
  await expect(dialog.getByText('2 of 2')).toBeVisible();
  await dialog.getByRole('textbox', { name: 'Comment' }).fill('Use the staging account');
  await button('Comment').click();
  await expect(dialog.getByRole('listitem').last()).toContainText('Use the staging account');
  await look('task-blocked');

  await button('Unblock').click();
  await button('Release claim').click();
  await expect(dialog.getByText('User released the claim of Claude Code')).toBeVisible();
  await button('Archive').click();
  await expect(button('Restore')).toBeVisible();
  await button('Close').click();
  await expect(page.locator('.task-card')).toHaveCount(0);
  await choose('Show', 'Archived');
  await card('Active', 'Fix login').click();
  await button('Restore').click();
  await button('Close').click();
  await expect(page.getByText('No task matches')).toBeVisible();
  await look('board-no-match');
  await button('Clear the filters').click();
  await expect(card('Active', 'Fix login')).toBeVisible();

  await button('More board actions').click();
  await page.getByRole('menuitem', { name: 'Rename project' }).click();
  await dialog.getByLabel('Name', { exact: true }).fill('Storefront');
  await press('Enter');
  await expect(page.getByRole('button', { name: /Project$/ })).toHaveText('Storefront');
});

test('an edit that loses a race, or whose window closes, keeps what was typed', async ({ launch, home, defer }) => {
  await importTasks(home.cli, [{ title: 'Old title' }]);
  const { app, card, dialog, button, look } = await openBoard(launch);
  const codex = await agentOf(home.cli, defer, 'codex');
  await card('Active', 'Old title').click();
  await button('Edit').click();
  await dialog.getByLabel('Title', { exact: true }).fill('My title');
  await dialog.getByLabel('Description').fill('My notes');
  await codex('update', { id: 'T-1', title: 'Their title', labels: ['bug'] });
  await button('Save').click();
  await expect(dialog.getByText('Codex changed this task while you were editing')).toBeVisible();
  await expect(dialog.getByText('Their title')).toBeVisible();
  expect(await app.call('board.get', { id: 'T-1' })).toMatchObject({ title: 'Their title', body: '' });
  await look('task-conflict');

  await Promise.all([app.page.waitForEvent('close'), app.closeWindow()]);
  await app.launchAgain();
  const page = await app.window();
  await page.getByRole('link', { name: 'Board', exact: true }).click();
  await page.getByRole('link', { name: 'Their title' }).click();
  await page.getByRole('button', { name: 'Resume editing' }).click();
  await page.getByRole('button', { name: 'Save mine' }).click();
  await expect(page.getByRole('heading', { name: 'My title' })).toBeVisible();
  expect(await app.call('board.get', { id: 'T-1' })).toMatchObject({ body: 'My notes', labels: ['bug'] });
});

test('cards are dragged, carried by keyboard, filtered, and paged', async ({ launch, home }) => {
  const ideas = Array.from({ length: 400 }, (_, index) => ({ title: `Idea ${index}`, status: 'backlog' }));
  await importTasks(home.cli, [
    { title: 'Login', labels: ['bug'] },
    { title: '登录页面', assignee: 'Codex' },
    ...ideas,
  ]);
  const { page, cell, card, choose, press, look } = await openBoard(launch);
  await card('Active', 'Login').dragTo(cell('Review'));
  await card('Review', 'Login').focus();
  await press('Space', 'ArrowRight', 'Escape', 'Space', 'ArrowLeft');
  await expect(page.getByText('T-1 is over In progress.')).toBeAttached();
  await press('Space');
  await expect(card('In progress', 'Login')).toBeFocused();
  await press('ArrowLeft');
  await expect(card('Active', '登录页面')).toBeFocused();

  await expect(async () => {
    await cell('Backlog')
      .locator('.board-cell-scroller')
      .evaluate((list) => list.scrollBy(0, list.scrollHeight));
    expect(await card('Backlog', 'Idea 399').count()).toBe(1);
  }).toPass({ intervals: [20] });
  await expect.poll(() => page.locator('.task-card').count()).toBeLessThan(100);

  await page.getByRole('searchbox').fill('页面');
  await expect(page.locator('.task-card')).toHaveText([/登录页面/]);
  await page.getByRole('searchbox').clear();
  await choose('Label', 'bug');
  await expect(page.locator('.task-card')).toHaveText([/Login/]);
  await page.getByText('Agent lanes').click();
  await card('In progress, Unassigned', 'Login').focus();
  await press('Space', 'ArrowUp', 'ArrowRight', 'Enter');
  await expect(card('Review, Codex', 'Login')).toBeFocused();
  await choose('Label', 'Any label');
  await expect(card('Backlog, Unassigned', 'Idea 0')).toBeVisible();
  await look('board-long-lanes');
});

test('a person imports tasks, blocks and moves one, starts a project, and exports', async ({ launch, home }) => {
  const { app, page, card, dialog, choose, look } = await openBoard(launch);
  const { press, menu, submit, field } = gestures(app);
  const tasks = [
    { id: 'T-1', projectId: 'shop', title: 'Add the index', assignee: 'Codex' },
    { id: 'T-2', projectId: 'shop', title: 'Drop the cache', dependsOn: ['T-1'] },
  ];
  await app.answerDialogs(put(home, 'tasks.json', tasks));
  await menu('More board actions', 'Import tasks');
  await expect(card('Active', 'Drop the cache')).toContainText('After T-1');
  await choose('Assignee', 'Codex');
  await expect(page.locator('.task-card')).toHaveText([/Add the index/]);
  await choose('Assignee', 'Anyone');

  await card('Active', 'Drop the cache').press('Enter');
  await dialog.getByRole('link', { name: 'Add the index' }).press('Enter');
  await expect(dialog).toContainText('Needed by');
  await menu('Priority: Medium', 'Urgent');
  await menu('Status: Active', 'Review');
  await press('Block');
  await field('Reason').fill('Waits for the DBA');
  await look('task-block');
  await submit('Block');
  await submit('Close');
  await expect(card('Review', 'Add the index')).toContainText(/Blocked.*Urgent priority/);

  await menu('More board actions', 'New project');
  await field('Project', dialog).fill('blog');
  await field('Title').fill('First post');
  await submit('Create task');
  await expect(page.locator('.task-card')).toHaveText([/First post/]);
  await choose('Project', 'shop');
  await expect(page.locator('.task-card')).toHaveCount(2);

  const file = join(home.folder, 'board.json');
  await app.answerDialogs(file);
  await menu('More board actions', 'Export the board');
  await expect(page.getByText('Exported 3 tasks')).toBeVisible();
  expect(readFileSync(file, 'utf8')).toMatch(/Waits for the DBA.*First post/s);
});

test("a server whose replies are not a board's is told what they lack", async ({ launch, home }) => {
  const tools = ['task_search', 'task_get', 'task_mutate'].map((name) => tool(name));
  const { page, choose, look } = await openBoard(launch, { config: [scripted(home, 'odd', tools)] });
  await choose('Board to show', 'odd');
  await expect(page.getByRole('alert')).toContainText('projects');
  await look('board-misfit');
  await choose('Board to show', 'This computer');
  await expect(page.getByText('No tasks yet')).toBeVisible();
});

test("a second Patchbay's board is shown, changed and kept fresh", async ({ launch, defer }) => {
  const team = createHome();
  const serving = spawn(process.execPath, [join(root, 'out/cli/patchbay.js'), 'serve', '--port', '0'], {
    env: team.env,
  });
  const exited = once(serving, 'exit');
  async function stopTeam() {
    serving.kill();
    await exited;
  }
  defer(() => stopTeam().then(() => rmSync(team.folder, { recursive: true, force: true })));
  let said = '';
  serving.stderr.on('data', (chunk) => {
    said += chunk;
  });
  await expect.poll(() => said).toMatch(/listening on \S+\n/);
  const url = `${/listening on (\S+)/.exec(said)[1]}/board`;
  const headers = { Authorization: `Bearer ${(await team.cli(['token', 'create', 'ada'])).stdout.trim()}` };
  await importTasks(team.cli, [{ title: 'Shared work' }]);

  const { page, cell, card, choose, dialog, button, look } = await openBoard(launch, {
    config: [{ name: 'team', transport: 'http', url, headers }],
  });
  await expect(page.getByText('No tasks yet')).toBeVisible();
  await choose('Board to show', 'team');
  await card('Active', 'Shared work').dragTo(cell('Review'));
  await card('Review', 'Shared work').click();
  await expect(dialog.getByText('ada moved this task from active to review')).toBeVisible();
  await button('Close').click();
  await team.cli(['task', 'create', 'shop', 'Made over there']);
  await expect(card('Active', 'Made over there')).toBeVisible();
  await stopTeam();
  await expect(page.getByRole('alert')).toContainText('team');
  await look('board-unreachable');
});
