import { stringOf } from '../../protocol/json.ts';
import type { ShownTool } from '../offer.ts';
import { termsOf } from './terms.ts';

export async function indexTools(tools: readonly ShownTool[]) {
  const documents = tools.map((tool) => ({
    tool,
    terms: new Set(termsOf(`${tool.route.server} ${tool.route.name} ${stringOf(tool.whole.description) ?? ''}`)),
  }));
  return {
    search(query: string, limit: number): ShownTool[] {
      const wanted = termsOf(query);
      return documents
        .map(({ tool, terms }) => ({ tool, score: wanted.filter((term) => terms.has(term)).length }))
        .filter(({ score }) => score > 0)
        .sort((a, b) => b.score - a.score)
        .slice(0, limit)
        .map(({ tool }) => tool);
    },
  };
}
