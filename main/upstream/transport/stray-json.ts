const LONGEST_HELD = 1024 * 1024;

/** The balanced objects in a line that also holds other text, such as a prompt printed without a line feed. */
function objectsWithin(line: string): string[] {
  const objects: string[] = [];
  let start = line.search(/\{\s*"(jsonrpc|id|result|method|error)"/);
  let depth = 0;
  let quoted = false;
  for (let at = start; at >= 0 && at < line.length; at++) {
    const letter = line[at];
    if (quoted && letter === '\\') at++;
    else if (letter === '"' && depth > 0) quoted = !quoted;
    else if (quoted) continue;
    else if (letter === '{' && depth++ === 0) start = at;
    else if (letter === '}' && depth > 0 && --depth === 0) objects.push(line.slice(start, at + 1));
  }
  return objects;
}

/** Reads a server's stdout line by line, and finds its messages even when they are indented or mixed with chatter. */
export function tolerantReader(take: (text: string) => boolean, stray: (line: string) => void): (line: string) => void {
  let indented: string | undefined;
  return (line) => {
    if (take(line)) return;
    const bare = line.trimEnd();
    if (bare === '{') indented = '';
    if (indented !== undefined && /^([{}]$|\s)/.test(bare) && indented.length < LONGEST_HELD) {
      indented += bare;
      if (bare !== '}') return;
      if (!take(indented)) stray(indented);
      indented = undefined;
    } else if (bare && !objectsWithin(line).filter(take).length) stray(bare);
  };
}
