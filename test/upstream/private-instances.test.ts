import { expect, test } from 'vitest';
import { Agent } from '../support/agent.ts';
import { startGateway } from '../support/gateway.ts';
import { remoteToy } from '../support/toys.ts';

test('a 33rd caller takes the place of the one unused for longest, and never of a busy one', async () => {
  const site = await remoteToy('toy');
  const gateway = await startGateway({ servers: [{ ...site.entry, per_caller: true }] });
  const agents = await Promise.all(Array.from({ length: 33 }, () => Agent.connect(gateway, { capabilities: {} })));
  const sessionOf = (tag) =>
    site.requests.find(({ message }) => message?.params?.arguments?.tag === tag).headers['mcp-session-id'];
  const hold = (agent) => void agent.call('toy__wait', { tag: 'held' }).catch(() => {});
  const held = () => site.toy.started.filter((tag) => tag === 'held').length;

  hold(agents[0]);
  await expect.poll(held).toBe(1);
  const tags = agents.slice(1).map((_agent, index) => `caller ${index + 1}`);
  for (const [index, tag] of tags.entries()) await agents[index + 1].call('toy__echo', { tag });
  await expect.poll(() => ['held', ...tags].filter((tag) => !site.sessions.has(sessionOf(tag)))).toEqual(['caller 1']);

  agents.slice(2).forEach(hold);
  await expect.poll(held).toBe(32);
  await expect(agents[1].call('toy__echo')).rejects.toMatchObject({ data: { code: 'over-limit', mayHaveRun: false } });
});
