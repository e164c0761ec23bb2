import { z } from 'zod';
import { returns } from './call.ts';

/** What to paste into one agent so that it uses Patchbay. */
export interface Snippet {
  /** Such as `claude-code` or `claude-agent-sdk`. */
  app: string;
  title: string;
  /** Where it goes, in a sentence. */
  where: string;
  text: string;
}

export const appCalls = {
  /** One for each known agent. Without `token` they hold a placeholder; without `transport`, each agent's best. */
  'app.snippets': returns<Snippet[]>().given(
    z.object({
      token: z.string().optional(),
      server: z.string().optional(),
      transport: z.enum(['http', 'sse', 'stdio']).optional(),
    }),
  ),
};

export interface AppEvents {
  'apps.changed': null;
}
