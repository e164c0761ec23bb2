import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isOpen, PRIORITIES, STATUSES } from '../../main/contract/board-task.ts';
import { openBoard } from './support.ts';

test('a search finds open work, most pressing first, and its filters combine', async () => {
  const { claude } = openBoard();
  await claude.create('low', { priority: 'low', labels: ['UI'] });
  await claude.create('done', { status: 'done', labels: ['ui'] });
  await claude.create('urgent', { priority: 'urgent', assignee: 'me' });
  await claude.create('elsewhere', { projectId: 'api', labels: ['ui'] });
  await claude.change('update', await claude.create('archived', { status: 'done' }), { archived: true });
  expect(await claude.titles()).toEqual(['urgent', 'elsewhere', 'low']);
  expect(await claude.titles({ projectId: 'web', label: 'ui', status: ['active', 'done'] })).toEqual(['low', 'done']);
  expect(await claude.titles({ assignee: 'me' })).toEqual(['urgent']);
  expect(await claude.titles({ assignee: 'none' })).toEqual(['elsewhere', 'low']);
  expect(await claude.titles({ archived: true })).toEqual(['archived']);
  expect(await claude.search({ projectId: 'web' })).not.toHaveProperty('projects');
  expect(await claude.search({ projectId: 'wbe' })).toMatchObject({
    tasks: [],
    projects: [{ id: 'api' }, { id: 'web' }],
  });
  expect((await claude.fail('task_search', { cursor: 'page 2' })).message).toContain('nextCursor');
});

test.each([
  ['LOGIN cook', ['Fix login']],
  ['safari', ['Fix login']],
  ['regression', ['Fix login']],
  ['cafe', ['Café menu']],
  ['登录', ['修复登录页面的错误']],
  ['录', ['修复登录页面的错误']],
  ['页面 错误', ['修复登录页面的错误']],
  ['登页', []],
  ['ログイン', ['OAuthでログインする 🚀']],
  ['oauth', ['OAuthでログインする 🚀']],
  ['🚀', ['OAuthでログインする 🚀']],
  ['T-2', ['Café menu']],
  ['t2', ['Café menu']],
  ['#2', ['Café menu']],
  ['STRASSE', ['Straße ΟΔΟΣΤΡΩΜΑ']],
  ['ΟΔΟΣ', ['Straße ΟΔΟΣΤΡΩΜΑ']],
  ['"login" (fix*)', ['Fix login']],
  ['login OR menu', []],
  ['login NOT menu', []],
  ['terms:login', []],
  ['§ready§', []],
  ['***', []],
])('the query %s finds %j', async (query, titles) => {
  const { claude } = openBoard();
  const { id } = await claude.create('Fix login', { body: 'The cookie is lost', acceptanceCriteria: ['Safari too'] });
  await claude.mutate('comment', { id, body: 'A regression' });
  for (const title of ['Café menu', '修复登录页面的错误', 'OAuthでログインする 🚀', 'Straße ΟΔΟΣΤΡΩΜΑ'])
    await claude.create(title);
  expect(await claude.titles({ query })).toEqual(titles);
});

test('the longest query is answered, however many words each part could start', async () => {
  const { claude } = openBoard();
  const parts = Array.from({ length: 125 }, (_, index) => `${index + 100}`);
  await claude.create('Many', { body: parts.flatMap((part) => parts.slice(0, 39).map((end) => part + end)).join(' ') });
  expect(await claude.titles({ query: parts.join(' ') })).toEqual(['Many']);
});

test('any text comes back as it was written, and is a harmless query', async () => {
  const { claude } = openBoard();
  const text = fc.oneof(fc.string({ unit: 'binary' }), fc.string()).filter((value) => !value.includes('\0'));
  await fc.assert(
    fc.asyncProperty(text, async (body) => {
      const { id } = await claude.create('Text', { body });
      expect((await claude.get(id)).body).toBe(body);
      const { tasks } = await claude.search({ query: body, limit: 200 });
      if (/[a-z]/i.test(body)) expect(tasks.map((task) => task.id)).toContain(id);
    }),
  );
});

test('after any run of changes, pages and counts agree with the tasks themselves', async () => {
  const { claude, handlers } = openBoard();
  const ids = [];
  for (let count = 0; count < 12; count++) ids.push((await claude.create('Task')).id);
  const change = fc.oneof(
    fc.tuple(fc.constant('move'), fc.record({ status: fc.constantFrom('active', 'done', ...STATUSES) })),
    fc.tuple(
      fc.constant('update'),
      fc.record({ priority: fc.constantFrom(...PRIORITIES), labels: fc.subarray(['a', 'b']) }),
    ),
    fc.tuple(
      fc.constant('update'),
      fc.record({ dependsOn: fc.subarray(ids, { maxLength: 1 }), archived: fc.boolean() }),
    ),
    fc.constantFrom(['claim', { updatedAt: undefined }], ['release', {}], ['block', { reason: 'x' }], ['unblock', {}]),
  );
  async function pages(filter, cursor) {
    const { tasks, nextCursor } = await claude.search({ ...filter, limit: 3, cursor });
    return [...tasks.map(({ id }) => id), ...(nextCursor ? await pages(filter, nextCursor) : [])];
  }
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...ids), change, async (id, [action, fields]) => {
      const { updatedAt } = await claude.get(id);
      await claude.call('task_mutate', { action, payload: { id, updatedAt, ...fields } });
      const live = (await Promise.all(ids.map(claude.get))).filter(({ archived }) => !archived);
      const open = live
        .filter(({ status }) => isOpen(status))
        .sort((a, b) => PRIORITIES.indexOf(a.priority) - PRIORITIES.indexOf(b.priority));
      const idsOf = (wanted) => open.filter(wanted).map((task) => task.id);
      expect(await pages({ blocked: true })).toEqual(idsOf((task) => task.blocked));
      expect(await pages({ ready: true })).toEqual(idsOf((task) => task.ready));
      expect(await pages({ label: 'a', ready: false })).toEqual(
        idsOf((task) => !task.ready && task.labels.includes('a')),
      );
      expect((await pages({ status: STATUSES })).sort()).toEqual(live.map((task) => task.id).sort());
      const [{ counts }] = await handlers['board.projects']({});
      for (const status of STATUSES)
        expect(counts[status] ?? 0).toBe(live.filter((task) => task.status === status).length);
      const { labels } = await handlers['board.facets']({ projectId: 'web' });
      expect(labels).toEqual([...new Set(live.flatMap((task) => task.labels))].sort());
    }),
    { numRuns: 200 },
  );
});
