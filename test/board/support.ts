import { expect, onTestFinished } from 'vitest';
import { Board } from '../../main/board/board.ts';
import { boardHandlers } from '../../main/control/board-handlers.ts';
import { scratch } from '../support/scratch.ts';

export const callerOf = (agent, window, client = null) => ({
  agent,
  window,
  client,
  profile: null,
  era: 'legacy',
  capabilities: {},
});

/** The three tools as an agent uses them. `call` gives a tool's result; the others expect success, or a refusal. */
export function toolsOf(call) {
  const succeed = async (tool, args) => {
    const result = await call(tool, args);
    expect(result.structuredContent.error).toBeUndefined();
    return result.structuredContent;
  };
  const fail = async (tool, args) => {
    const result = await call(tool, args);
    expect(result.isError).toBe(true);
    return result.structuredContent.error;
  };
  const mutate = async (action, payload) => (await succeed('task_mutate', { action, payload })).task;
  const search = (filter = {}) => succeed('task_search', filter);
  return {
    call,
    fail,
    mutate,
    search,
    get: async (id) => (await succeed('task_get', { id })).task,
    create: (title, fields = {}) => mutate('create', { projectId: 'web', title, ...fields }),
    change: (action, { id, updatedAt }, fields = {}) => mutate(action, { id, updatedAt, ...fields }),
    refused: (action, payload) => fail('task_mutate', { action, payload }),
    titles: async (filter) => (await search(filter)).tasks.map(({ title }) => title),
  };
}

export function openBoard(home = scratch(), remote = { servers: () => [] }) {
  const board = new Board({ home });
  onTestFinished(() => board.close());
  const changes = [];
  board.on('change', (change) => changes.push(change));
  const as = (caller) => ({ caller, ...toolsOf((tool, args) => board.call(tool, args, caller)) });
  return {
    home,
    board,
    changes,
    as,
    claude: as(callerOf('laptop', 'w1', 'claude-code')),
    codex: as(callerOf('ci', 'w2', 'codex-mcp-client')),
    handlers: boardHandlers({ board, remote }),
  };
}
