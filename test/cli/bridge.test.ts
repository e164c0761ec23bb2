import { expect, test } from 'vitest';
import { Agent } from '../support/agent.ts';
import { createHome, serve, startGateway } from '../support/gateway.ts';
import { localToy, remoteToy } from '../support/toys.ts';

function openBridge(place, token, { era = 'legacy', args = [] } = {}) {
  const run = place.start(['stdio', ...args], { PATCHBAY_TOKEN: token });
  const framer = new Agent('', '', { era });
  const messages = () =>
    run.stdout
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line));
  const send = (message) => run.child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  const start = (method, params) => {
    const { message } = framer.frame(method, params);
    send(message);
    return message.id;
  };
  async function find(matches) {
    await expect.poll(() => messages().some(matches)).toBe(true);
    return messages().find(matches);
  }
  const answerTo = (id) => find((message) => message.id === id && !message.method);
  const request = (method, params = {}) => answerTo(start(method, params));
  const greet = () =>
    era === 'legacy'
      ? request('initialize', { protocolVersion: '2025-06-18', capabilities: framer.capabilities })
      : request('server/discover');
  return { run, send, start, find, answerTo, request, greet, messages };
}

test.each(['legacy', 'modern'])('a %s agent’s bridge rides out a restart on another port', async (era) => {
  const site = await remoteToy('toy');
  const first = await startGateway({ servers: [site.entry] });
  const bridge = openBridge(first, first.token, { era, args: ['--server', 'toy'] });
  await bridge.greet();
  if (era === 'legacy') await bridge.request('resources/subscribe', { uri: 'toy://toy' });
  else bridge.start('subscriptions/listen', { notifications: { resourceSubscriptions: ['toy://toy'] } });
  const interrupted = bridge.start('tools/call', { name: 'wait', arguments: { tag: 'once' } });
  await expect.poll(() => [site.toy.started, site.count('resources/subscribe')]).toEqual([['once'], 1]);

  await first.stop('SIGKILL');
  expect((await bridge.answerTo(interrupted)).error.message).toContain('may have run');
  const meanwhile = bridge.start('tools/call', { name: 'regional', arguments: { region: 'eu', text: 'back' } });
  await serve(first);
  expect((await bridge.answerTo(meanwhile)).result.content[0].text).toBe('back');
  expect(site.toy.started).toEqual(['once']);

  await expect.poll(() => site.count('resources/subscribe')).toBe(2);
  await bridge.request('tools/call', { name: 'touch', arguments: { uri: 'toy://toy' } });
  await bridge.find(({ method }) => method === 'notifications/resources/updated');

  const doomed = bridge.start('tools/call', { name: 'wait', arguments: { tag: 'doomed' } });
  await expect.poll(() => site.toy.started).toContain('doomed');
  bridge.send({ method: 'notifications/cancelled', params: { requestId: doomed } });
  await expect.poll(() => site.toy.cancelled).toEqual(['doomed']);
  bridge.run.child.stdin.end();
  expect(await bridge.run.exited).toBe(0);
});

test('questions and large integers cross the bridge, and a bad line costs only itself', async () => {
  const gateway = await startGateway({ servers: [localToy('toy')] });
  const bridge = openBridge(gateway, gateway.token);
  expect((await bridge.greet()).result.protocolVersion).toBe('2025-06-18');
  bridge.run.child.stdin.write('not json\n');
  expect((await bridge.answerTo(null)).error.code).toBe(-32700);

  const asking = bridge.start('tools/call', { name: 'toy__ask', arguments: { tag: 'Sure?' } });
  const { id } = await bridge.find(({ method }) => method === 'elicitation/create');
  bridge.send({ id, result: { action: 'decline' } });
  expect((await bridge.answerTo(asking)).result.content[0].text).toBe('{"action":"decline"}');
  await bridge.request('tools/call', { name: 'toy__mirror', arguments: { members: '"n":9007199254740993' } });
  expect(bridge.run.stdout).toContain('}],"n":9007199254740993}');
});

test('the bridge says plainly that no gateway runs, or that its token is missing or wrong', async () => {
  const place = createHome();
  expect(await place.cli(['stdio'])).toMatchObject({ code: 1, stderr: expect.stringContaining('PATCHBAY_TOKEN') });
  const bridge = openBridge(place, 'pb_wrong');
  expect((await bridge.greet()).error.message).toContain('Patchbay is not running');
  expect(bridge.run.stderr).toContain('Patchbay is not running');
  await serve(place);
  expect((await bridge.greet()).error.message).toContain('unknown or was revoked');
});
