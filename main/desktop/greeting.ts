import type { Overview } from '../contract/servers.ts';

/** For someone who started the app from a terminal. */
export function greeting({ url, problem, servers, configFile }: Overview): string {
  if (problem) return `${problem.message} ${problem.fix}`;
  const running = `Patchbay is listening on ${url}. It stays in the tray when its window is closed.`;
  return servers.length > 0
    ? running
    : `${running}\nNo servers yet. Add one in the window or to ${configFile}, then connect an agent under Agents.`;
}
