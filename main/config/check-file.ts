import type { Diagnostic } from '../contract/config.ts';
import { Failure } from '../contract/problem.ts';
import { Redactor } from '../secrets/redactor.ts';
import { Vault } from '../secrets/vault.ts';
import { faultDiagnostic, fileMissing } from './agent-file.ts';
import { checkText } from './check.ts';
import { type ShownTarget, shownTarget } from './slots.ts';
import { Surroundings } from './surroundings.ts';
import { readUserFile } from './user-file.ts';

export interface CheckReport {
  servers: ({ name: string; transport: string; enabled: boolean } & ShownTarget)[];
  problems: Diagnostic[];
}

/** Needs no gateway, and writes to no file of the user's. */
export async function checkFile(
  file: string,
  { home, env, mustExist }: { home: string; env: NodeJS.ProcessEnv; mustExist: boolean },
): Promise<CheckReport> {
  const vault = new Vault({ home, env, redactor: new Redactor() });
  try {
    const { text, exists } = await readUserFile(file);
    if (!exists && mustExist) throw new Failure(fileMissing(file));
    const surroundings = new Surroundings({ environment: async () => env, vault, read: readUserFile });
    const { entries, diagnostics } = await checkText(file, text, surroundings);
    return {
      servers: entries.map((entry) => ({
        name: entry.name,
        transport: entry.transport,
        ...shownTarget(entry),
        enabled: entry.enabled,
      })),
      problems: diagnostics,
    };
  } catch (error) {
    return { servers: [], problems: [faultDiagnostic(file, error)] };
  } finally {
    vault.close();
  }
}
