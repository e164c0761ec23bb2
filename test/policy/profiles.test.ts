import { expect, test } from 'vitest';
import { listing, READS, tool } from '../catalog/open-catalog.ts';
import { failure, openPolicy } from './open-policy.ts';

function withServers(options = {}) {
  const opened = openPolicy({ board: listing({ tools: [tool('task_get', READS), tool('task_mutate')] }), ...options });
  opened.put('a', [tool('read', READS), tool('write')]);
  opened.put('b', { tools: [tool('read', READS)], prompts: [{ name: 'p' }], resources: [{ uri: 'b:r', name: 'r' }] });
  return opened;
}

const agent = (name, profile, client = null) => ({ name, profile, client, connected: true });

test.each([
  [{}, 'task_get task_mutate a__read a__write b__read'],
  [{ servers: ['b'] }, 'task_get task_mutate b__read'],
  [{ board: false, readOnly: true }, 'a__read b__read'],
  [{ readOnly: true, servers: [] }, 'task_get'],
  [{ board: false, tools: [{ server: 'a', mode: 'only', names: [] }] }, 'b__read'],
  [{ board: false, tools: [{ server: 'a', mode: 'except', names: ['read'] }] }, 'a__write b__read'],
  [
    { search: true, readOnly: true, direct: [{ server: 'a', tool: 'write' }] },
    'tool_search tool_describe tool_call task_get',
  ],
])('the profile %j lists %s, after a restart too', async (profile, expected) => {
  const { call, home } = withServers();
  await call('profile.create', { name: '__proto__', ...profile });
  expect(withServers({ home }).names({ profile: '__proto__' }).join(' ')).toBe(expected);
});

test('a token whose profile is missing gets nothing', () => {
  const { names, list, catalog } = withServers();
  for (const profile of ['gone', 'constructor', '']) {
    expect(names()).not.toEqual([]);
    expect([...names({ profile }), ...list('prompts', { profile }), ...names({ profile, server: 'a' })]).toEqual([]);
    expect(catalog.allows(profile, 'board')).toBe(false);
  }
});

test('a profile is not overwritten by mistake, nor deleted while in use', async () => {
  const { call, agents } = withServers();
  await call('profile.create', { name: 'p', readOnly: true });
  await expect(call('profile.create', { name: 'p' })).rejects.toMatchObject(failure('profile-exists'));
  await expect(call('profile.update', { name: 'q' })).rejects.toMatchObject(failure('unknown-profile'));
  agents.push(agent('one', 'p'));
  await expect(call('profile.delete', { name: 'p' })).rejects.toMatchObject(failure('profile-in-use'));
  agents.pop();
  await call('profile.delete', { name: 'p' });
  expect(await call('profile.list')).toEqual([]);
});

test('every hidden tool has its reason', async () => {
  const { call, agents, put } = withServers();
  const tools = [tool('off', READS), tool('out', READS), tool('write'), tool('bad', { inputSchema: { type: 'null' } })];
  put('a', [...tools, tool('turned', READS)]);
  put('a', [...tools, tool('turned')]);
  await call('policy.switch', { server: 'a', tools: ['off'], enabled: false });
  await call('profile.create', {
    name: 'p',
    servers: ['a'],
    readOnly: true,
    tools: [{ server: 'a', mode: 'except', names: ['out'] }],
  });
  agents.push(agent('one', 'p'));
  const access = await call('policy.access', { agent: 'one' });
  expect(Object.fromEntries(access.map(({ exposedName, hidden }) => [exposedName, hidden?.cause]))).toEqual({
    task_get: undefined,
    task_mutate: 'read-only',
    a__off: 'switched-off',
    a__out: 'tool-left-out',
    a__write: 'read-only',
    a__bad: 'unusable',
    a__turned: 'held',
    b__read: 'server-left-out',
  });
  const inspected = await call('catalog.inspect', { server: 'b', agent: 'one' });
  expect(Object.values(inspected).flat()).toMatchObject(
    Array(3).fill({ received: null, hidden: expect.stringContaining('leaves out b') }),
  );
  await expect(call('policy.access', { agent: 'two' })).rejects.toMatchObject(failure('unknown-token'));
});

test('a description can be replaced on every path, and restored', async () => {
  const { call, list } = withServers();
  const descriptions = () => [list().at(-1).description, list('tools', { server: 'b' })[0].description];
  await call('policy.describe', { server: 'b', tool: 'read', text: 'Mine.' });
  expect(descriptions()).toEqual(['Mine.', 'Mine.']);
  expect(await call('policy.notices')).toEqual([]);
  await call('policy.describe', { server: 'b', tool: 'read', text: null });
  expect(descriptions()).toEqual(['Does read.', 'Does read.']);
});

test("usage counts what is listed, and says when a client's cap is exceeded", async () => {
  const { call, agents, put } = withServers();
  put(
    'many',
    Array.from({ length: 96 }, (_, at) => tool(`t${at}`)),
  );
  await call('profile.create', { name: 'lean', search: true });
  agents.push(agent('full', null, 'Windsurf'), agent('lean', 'lean', 'Windsurf'), agent('free', null, 'claude-code'));
  const usage = await call('policy.usage');
  expect(usage).toMatchObject([
    { listed: 101, callable: 101, cap: 100, overCap: true },
    { listed: 5, callable: 101, overCap: false },
    { cap: null, overCap: false },
  ]);
  expect(usage[1].tokens).toBeLessThan(usage[0].tokens / 5);
  expect(await call('profile.list')).toMatchObject([{ usage: { listed: 5 }, agents: [{ agent: 'lean' }] }]);
  expect((await call('profile.preview', { profile: { name: 'draft', readOnly: true } })).usage.listed).toBe(3);
  expect(await call('catalog.doctor')).toMatchObject([
    { code: 'tool-cap', message: expect.stringContaining('full gets 101') },
  ]);
});
