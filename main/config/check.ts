import type { Diagnostic } from '../contract/config.ts';
import { type AgentFile, admit, faultDiagnostic, readAgentFile } from './agent-file.ts';
import type { Entry } from './entry.ts';
import { resolveEntry } from './resolve-entry.ts';
import type { Surroundings } from './surroundings.ts';

/** Everything that loading `text` as `file` would report. `arrange` puts its entries among those of other files. */
export async function checkText(
  file: string,
  text: string,
  surroundings: Surroundings,
  arrange: (entries: Entry[]) => Entry[] = (entries) => entries,
): Promise<AgentFile> {
  let read: AgentFile;
  try {
    read = readAgentFile(file, text);
  } catch (error) {
    return { entries: [], diagnostics: [faultDiagnostic(file, error)] };
  }
  const admitted = admit(arrange(read.entries));
  const entries = admitted.entries.filter((entry) => entry.file === file);
  const resolved = await Promise.all(entries.map((entry) => resolveEntry(entry, surroundings)));
  const diagnostics: Diagnostic[] = [
    ...read.diagnostics,
    ...admitted.diagnostics.filter((diagnostic) => diagnostic.file === file),
    ...resolved.flatMap((resolution) => resolution.diagnostics),
  ];
  return { entries, diagnostics: diagnostics.sort((a, b) => a.line - b.line) };
}
