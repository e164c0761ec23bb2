import { expect, test } from 'vitest';
import { Agent } from '../support/agent.ts';
import { startGateway } from '../support/gateway.ts';
import { localToy, remoteToy } from '../support/toys.ts';

const onCall = (respond) => (_request, response, message) =>
  message?.method === 'tools/call' && respond(response, message);

test('an answer that is not JSON fails its call at once, and no other', async () => {
  const gateway = await startGateway({ servers: [localToy('toy')] });
  const agent = await Agent.connect(gateway);
  await expect(agent.call('toy__mirror', { members: '"mean":NaN' })).rejects.toMatchObject({
    data: { code: 'not-json', mayHaveRun: true },
  });
  expect(await agent.text('toy__echo')).toBe('toy');
});

test.each([408, 409, 422])('a call refused with %i may have run, and is sent once', async (status) => {
  const site = await remoteToy('toy', 'http', { intercept: onCall((response) => response.writeHead(status).end()) });
  const agent = await Agent.connect(await startGateway({ servers: [site.entry] }));
  await expect(agent.call('toy__echo')).rejects.toMatchObject({ data: { mayHaveRun: true } });
  expect(site.count('tools/call')).toBe(1);
});

test('a call that is accepted by a server with no stream to answer on fails at once', async () => {
  const accept = onCall((response) => response.writeHead(202).end());
  const site = await remoteToy('toy', 'http', {
    intercept: (request, response, message) =>
      request.method === 'GET' ? response.writeHead(405).end() : accept(request, response, message),
  });
  const agent = await Agent.connect(await startGateway({ servers: [site.entry] }));
  await expect(agent.call('toy__echo')).rejects.toMatchObject({ data: { code: 'no-answer' } });
});

test('a lost session that is told as an ordinary error heals within the call', async () => {
  const site = await remoteToy('toy');
  site.intercept = ({ headers }, response, message) =>
    headers['mcp-session-id'] &&
    !site.sessions.has(headers['mcp-session-id']) &&
    response
      .writeHead(200, { 'content-type': 'application/json' })
      .end(JSON.stringify({ jsonrpc: '2.0', id: message?.id, error: { code: -32001, message: 'Session not found' } }));
  const agent = await Agent.connect(await startGateway({ servers: [site.entry] }));
  site.sessions.clear();
  expect(await agent.text('toy__echo', { tag: 'once' })).toBe('toy');
  expect(site.toy.started).toEqual(['once']);
});
