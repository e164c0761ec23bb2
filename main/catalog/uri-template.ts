/** A URI template's literal runs. Its variables stand between them and may hold anything, as servers differ in that. */
export type Literals = readonly string[];

export const literalsOf = (template: string): Literals => template.split(/\{[^{}]*\}/);

/** Takes each literal at its first place, so nothing is ever tried twice. */
export function matches(literals: Literals, uri: string): boolean {
  const [first = '', ...middle] = literals;
  const last = middle.pop();
  if (last === undefined) return uri === first;
  if (!uri.startsWith(first) || !uri.endsWith(last)) return false;
  let at = first.length;
  for (const literal of middle) {
    const found = uri.indexOf(literal, at);
    if (found < 0) return false;
    at = found + literal.length;
  }
  return at <= uri.length - last.length;
}

/** The templates that could expand to the same URI as one of another server's. */
export function overlapping<Template extends { server: string; literals: Literals }>(
  templates: readonly Template[],
): Set<Template> {
  const sorted = templates
    .map((template) => ({ template, start: template.literals[0] ?? '', end: template.literals.at(-1) ?? '' }))
    .sort((a, b) => (a.start < b.start ? -1 : Number(a.start > b.start)));
  const found = new Set<Template>();
  for (const [index, one] of sorted.entries()) {
    for (let next = index + 1; ; next++) {
      const other = sorted[next];
      if (!other?.start.startsWith(one.start)) break;
      if (one.template.server === other.template.server) continue;
      if (one.end.endsWith(other.end) || other.end.endsWith(one.end)) found.add(one.template).add(other.template);
    }
  }
  return found;
}
