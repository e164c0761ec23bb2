import { expect, test } from 'vitest';
import { Agent } from '../support/agent.ts';
import { startGateway } from '../support/gateway.ts';
import { remoteToy } from '../support/toys.ts';

async function withServers(...names) {
  const toys = await Promise.all(names.map((name) => remoteToy(name)));
  const gateway = await startGateway({ servers: toys.map(({ entry }) => entry) });
  const succeed = async (line) => {
    const { code, stderr } = await gateway.cli(line.split(' '));
    expect(code, stderr).toBe(0);
  };
  return { gateway, succeed };
}

test('new chosen tools replace the old ones, and open up no server', async () => {
  const { gateway, succeed } = await withServers('a', 'b', 'whole');
  await succeed('profile create p --servers a,whole --tools a__echo --no-board');
  await succeed('profile edit p --tools b__info');
  const agent = await Agent.connect(gateway, { token: await gateway.createToken('limited', 'p') });
  const names = await agent.toolNames();
  expect(names).toContain('whole__echo');
  expect(names.filter((name) => !name.startsWith('whole__'))).toEqual(['b__info']);
});

test('a rule and a standing permission are undone by either name of the tool', async () => {
  const { gateway, succeed } = await withServers('a');
  await succeed('policy ask a a__echo');
  const call = (await Agent.connect(gateway)).call('a__echo');
  await expect.poll(() => gateway.control('approval.list')).toHaveLength(1);
  await succeed(`approvals allow ${(await gateway.control('approval.list'))[0].id} --always`);
  await call;
  await succeed('policy revoke test a a__echo');
  await succeed('policy ask a a__echo --remove');
  expect(await gateway.control('approval.policy')).toMatchObject({ rules: [], grants: [] });
});

test('a careless command is refused with its reason, and changes nothing', async () => {
  const { gateway, succeed } = await withServers('a', 'b');
  await succeed('profile create p --servers a');
  const cases = [
    [['profile', 'create', 'q', '--tools', ''], 2, 'at least one tool'],
    [['profile', 'create', 'q', '--servers', 'a', '--tools', 'b__echo'], 1, 'Add b to --servers'],
    [['profile', 'edit', 'p', '--servers', 'b', '--all-servers'], 2, 'cannot be used with'],
    [['profile', 'edit', 'p'], 2, 'give an option'],
    [['policy', 'describe', 'a', 'echo', ' '], 2, 'new description'],
    [['policy', 'of', 'a', 'echo'], 2, "unknown command 'of'"],
    [['approvals', 'alow', '1'], 2, "unknown command 'alow'"],
  ];
  for (const [args, code, reason] of cases) {
    expect(await gateway.cli(args)).toMatchObject({ code, stderr: expect.stringContaining(reason) });
  }
  expect(await gateway.control('profile.list')).toMatchObject([{ name: 'p', servers: ['a'] }]);
  const { stdout } = await gateway.cli(['policy', '--json']);
  expect(JSON.parse(stdout).servers).toEqual([]);
});
