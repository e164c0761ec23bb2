import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { buildSync } from 'esbuild';
import { expect, test } from 'vitest';
import { scratch } from '../support/scratch.ts';

// Elsewhere than on Windows, a script stands in for cmd.exe and reports the command line that it was given.
test.skipIf(process.platform === 'win32')(
  'on Windows a .cmd launcher runs through cmd.exe, with its arguments quoted',
  () => {
    const folder = scratch();
    const tools = join(folder, 'my tools');
    mkdirSync(tools);
    writeFileSync(join(tools, 'npx.cmd'), '@echo %*\r\n');
    const comspec = join(folder, 'cmd');
    writeFileSync(comspec, '#!/bin/sh\nprintf "%s\\n" "$@"\n', { mode: 0o755 });
    const launch = fileURLToPath(new URL('../../main/upstream/process/launch.ts', import.meta.url));
    const script = join(folder, 'launch.cjs');
    const contents = `
    Object.defineProperty(process, 'platform', { value: 'win32' });
    const spec = { command: 'npx', args: ['-y', 'a b', 'x&calc', '"%PATH%"'], cwd: ${JSON.stringify(folder)} };
    require(${JSON.stringify(launch)}).launch(spec, { PATH: ${JSON.stringify(tools)} }).then((child) => child.stdout.pipe(process.stdout));`;
    buildSync({ stdin: { contents, resolveDir: folder }, bundle: true, platform: 'node', outfile: script });

    const given = execFileSync(process.execPath, [script], {
      env: { comspec, PATHEXT: '.exe;.cmd' },
      encoding: 'utf8',
    });
    const line = given.trimEnd().split('\n').at(-1);
    expect(line).toContain(`"${join(tools, 'npx.cmd')}" "-y" "a b" "x&calc"`);
    expect(line).not.toContain('%PATH%"');
  },
);
