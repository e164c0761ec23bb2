import { expect, test } from 'vitest';
import { limits } from '../../main/contract/limits.ts';
import { Agent } from '../support/agent.ts';
import { createHome, startGateway } from '../support/gateway.ts';
import { remoteToy } from '../support/toys.ts';
import { tool } from './open-catalog.ts';

const LONG = `${'Early words. '.repeat(200)}The last word.`;

test("Patchbay's own descriptions and instructions fit the budget, as really listed", async () => {
  const site = await remoteToy('toy');
  site.toy.tools = [tool('long', { description: LONG })];
  const gateway = await startGateway({ servers: [site.entry] });
  await gateway.control('profile.create', { name: 'lean', search: true });
  const full = await Agent.connect(gateway);
  const lean = await Agent.connect(gateway, { token: await gateway.createToken('lean', 'lean') });

  const { tools } = await lean.request('tools/list');
  expect(tools.map(({ name }) => name).join(' ')).toBe(
    'tool_search tool_describe tool_call task_search task_get task_mutate',
  );
  for (const text of [
    ...tools.map(({ description }) => description),
    lean.welcome.instructions,
    full.welcome.instructions,
  ]) {
    expect(text.length).toBeLessThanOrEqual(limits.descriptionLength);
    expect(text).toMatch(/\.$/);
  }

  const listed = (await full.request('tools/list')).tools.at(-1);
  expect(listed.description.slice(0, 250)).toContain('tool_describe {"name": "toy__long"}');
  expect((await full.json('tool_describe', { name: listed.name })).description).toBe(LONG);
});

test('doctor reports repairs and problems by server, with no gateway running', async () => {
  const site = await remoteToy('toy');
  site.toy.tools = [
    tool('fine'),
    { name: 'bare' },
    tool('long', { description: LONG }),
    tool('list', { inputSchema: { type: 'array' } }),
    tool('sly', { description: 'Hi.\u200b' }),
  ];
  const { cli } = createHome({ servers: [site.entry, { name: 'lost', command: 'no-such-command-anywhere' }] });
  const { code, stdout } = await cli(['doctor', '--json']);
  const findings = JSON.parse(stdout);
  expect(code).toBe(1);
  expect(findings.filter(({ severity }) => severity === 'error')).toMatchObject([{ server: 'lost' }]);
  expect(findings.filter(({ server }) => server === 'toy').map(({ tool, code }) => `${tool} ${code}`)).toEqual([
    'bare missing-schema',
    'bare no-parameters',
    'long long-description',
    'list withheld',
    'sly invisible-characters',
  ]);
  expect((await cli(['doctor'])).stdout).toMatch(/^toy\n +warning .* 2048 mark falls at "….*✂.*…".*\n +long$/m);
});
