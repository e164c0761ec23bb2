import { expect, test } from 'vitest';
import { Agent } from '../support/agent.ts';
import { startGateway } from '../support/gateway.ts';
import { remoteToy } from '../support/toys.ts';

test('a tool that its restarted server lists as writing is not called on the strength of the old list', async () => {
  const site = await remoteToy('toy');
  const [echo] = site.toy.tools;
  echo.annotations = { readOnlyHint: true };
  const gateway = await startGateway({ servers: [site.entry] });
  const agent = await Agent.connect(gateway);
  expect(await agent.text('toy__echo')).toBe('toy');

  echo.annotations = { readOnlyHint: false };
  site.sessions.clear();
  await expect(agent.call('toy__echo', { tag: 'late' })).rejects.toThrow('did not run');
  expect(site.toy.started).toEqual([]);
});

test('a parameter in another case is refused, since some servers would read it in place of the checked one', async () => {
  const site = await remoteToy('toy');
  const agent = await Agent.connect(await startGateway({ servers: [site.entry] }));
  for (const extra of [{ Name: 'crash' }, { ARGUMENTS: {} }, { argumentſ: {} }]) {
    await expect(agent.request('tools/call', { name: 'toy__echo', ...extra })).rejects.toMatchObject({ code: -32602 });
  }
  expect(site.count('tools/call')).toBe(0);
});
