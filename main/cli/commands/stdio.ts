import type { Command } from 'commander';
import { limits } from '../../contract/limits.ts';
import { Failure } from '../../contract/problem.ts';
import { readLines } from '../../protocol/lines.ts';
import { prepareHome } from '../../store/home.ts';
import { Bridge } from '../bridge/bridge.ts';
import { GatewayClient } from '../bridge/gateway-client.ts';
import { endRequested } from '../signals.ts';

const PARENT_CHECK_MS = 2000;

/** Another process can hold our stdin open after the agent has gone. */
function orphaned(): Promise<void> {
  const parent = process.ppid;
  return new Promise((resolve) => setInterval(() => process.ppid === parent || resolve(), PARENT_CHECK_MS).unref());
}

export function register(program: Command): void {
  program
    .command('stdio')
    .description('serve an agent over stdin and stdout, with the token in PATCHBAY_TOKEN')
    .option('--server <name>', 'offer only this server, under its own names')
    .action(async ({ server }: { server?: string }) => {
      const token = process.env.PATCHBAY_TOKEN?.trim();
      if (!token || !/^[!-~]+$/.test(token)) {
        throw new Failure({
          code: 'no-token',
          message: 'PATCHBAY_TOKEN does not hold a token.',
          fix: 'Make one with `patchbay token create NAME`.',
        });
      }
      const gateway = new GatewayClient(prepareHome(process.env), token, server);
      const bridge = new Bridge(gateway, (line) => process.stdout.write(`${line}\n`));
      const reader = readLines({
        limit: limits.messageBytes,
        line: (line) => bridge.take(line),
        overflow: (start) => bridge.refuseOversized(start),
      });
      const inputEnded = new Promise((resolve) =>
        process.stdin.on('data', reader.feed).once('close', resolve).once('end', resolve),
      );
      void gateway.find();

      // After the last line, as when it is piped in, its answers are still owed.
      await Promise.race([inputEnded.then(reader.end).then(() => bridge.drained()), endRequested(), orphaned()]);
      process.stdin.destroy();
      await bridge.close();
      if (!gateway.wasFound) process.exitCode = 1;
    });
}
