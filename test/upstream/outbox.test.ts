import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Outbox } from '../../main/upstream/transport/outbox.ts';
import { Agent } from '../support/agent.ts';
import { startGateway } from '../support/gateway.ts';
import { scratch } from '../support/scratch.ts';
import { localToy } from '../support/toys.ts';

const MORE_THAN_A_PIPE_HOLDS = 'x'.repeat(8 * 2 ** 20);

/** Resolves with what the outbox reports about a child that closes its input at the first bytes, or before any. */
async function reportOf(fill, { readsFirst = true } = {}) {
  const read = readsFirst ? 'fs.readSync(0, Buffer.alloc(100));' : '';
  const script = `${read} fs.closeSync(0); console.log('closed'); setTimeout(() => {}, 10000)`;
  const child = spawn(process.execPath, ['-e', script]);
  if (!readsFirst) await once(child.stdout, 'data');
  const report = await new Promise((resolve) => {
    fill(new Outbox(child.stdin, 'utf8', (ids, mayHaveRun) => resolve({ ids, mayHaveRun })));
  });
  child.kill();
  return report;
}

const onPosix = test.skipIf(process.platform === 'win32');

onPosix('calls that share a write that breaks halfway may have run', async () => {
  const report = await reportOf((outbox) => {
    outbox.add('first', 1, true);
    outbox.add(MORE_THAN_A_PIPE_HOLDS, 2, true);
  });
  expect(report).toEqual({ ids: [1, 2], mayHaveRun: true });
});

onPosix('so may a call that shares it with a reply', async () => {
  const report = await reportOf((outbox) => {
    outbox.add('first', 1, true);
    outbox.add(MORE_THAN_A_PIPE_HOLDS, undefined, false);
  });
  expect(report).toEqual({ ids: [1], mayHaveRun: true });
});

onPosix('half a line never ran, nor did calls to a closed input', async () => {
  const alone = (outbox) => outbox.add(MORE_THAN_A_PIPE_HOLDS, 1, false);
  expect(await reportOf(alone)).toEqual({ ids: [1], mayHaveRun: false });
  const two = (outbox) => {
    for (const id of [1, 2]) outbox.add('call', id, true);
  };
  expect(await reportOf(two, { readsFirst: false })).toEqual({ ids: [1, 2], mayHaveRun: false });
});

test('no call of a batch runs twice when the child dies halfway through it', async () => {
  const journal = join(scratch(), 'journal');
  const agent = await Agent.connect(await startGateway({ servers: [localToy('toy', { journal })] }));
  const batch = ['wait', 'wait', 'wait', 'crash', 'echo'].map((tool, tag) => {
    const text = tool === 'echo' ? MORE_THAN_A_PIPE_HOLDS : '';
    return agent.frame('tools/call', { name: `toy__${tool}`, arguments: { tag: `call ${tag}`, text } }).message;
  });
  const replies = await (await agent.post(batch, { headers: { accept: 'application/json' } })).json();
  expect(replies.map(({ error }) => error?.data.mayHaveRun)).toEqual(batch.map(() => true));

  expect(await agent.text('toy__echo', { tag: 'after', text: MORE_THAN_A_PIPE_HOLDS })).toHaveLength(8 * 2 ** 20);
  expect(readFileSync(journal, 'utf8')).toBe('call 0\ncall 1\ncall 2\ncall 3\nafter\n');
});
