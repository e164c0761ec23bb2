import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll } from 'vitest';

const home = mkdtempSync(join(tmpdir(), 'pb-home-'));
Object.assign(process.env, { HOME: home, USERPROFILE: home, PATCHBAY_HOME: join(home, 'patchbay') });
delete process.env.SHELL;
afterAll(() => rmSync(home, { recursive: true, force: true }));

fc.configureGlobal({ seed: 7342 });
