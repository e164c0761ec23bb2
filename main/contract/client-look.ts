export interface ClientLook {
  label: string;
  /** An OKLCH hue. Each theme picks its own lightness. */
  hue: number;
}

const KNOWN: readonly (readonly [RegExp, string, number])[] = [
  [/^claude-code/i, 'Claude Code', 45],
  [/^claude-ai/i, 'Claude Desktop', 20],
  [/^codex/i, 'Codex', 165],
  [/^gemini-cli|^mcp-test-client$/i, 'Gemini CLI', 260],
  [/^opencode/i, 'opencode', 100],
  [/^cursor/i, 'Cursor', 305],
  [/^visual studio code/i, 'VS Code', 235],
  [/^antigravity/i, 'Antigravity', 280],
  [/^windsurf/i, 'Windsurf', 190],
  [/^zed$/i, 'Zed', 215],
  [/^(@cline\/core|cline)$/i, 'Cline', 335],
  [/^inspector/i, 'Inspector', 135],
];

/** The title and colour for a `clientInfo.name`, or for a token's name when its agent gave none. */
export function clientLook(name: string): ClientLook {
  const known = KNOWN.find(([pattern]) => pattern.test(name));
  if (known) return { label: known[1], hue: known[2] };
  return { label: name, hue: [...name].reduce((hue, letter) => (hue * 31 + letter.charCodeAt(0)) % 360, 7) };
}
