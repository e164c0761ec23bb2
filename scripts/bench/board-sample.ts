import { PRIORITIES } from '../../main/contract/board-task.ts';

const COMMON = `the fix add update test login page error cache server client build release search index token session
  retry timeout config docs layout button export import migrate schema query report`.split(/\s+/);
const AGENTS = ['Claude Code', 'Codex', 'Gemini CLI', 'opencode'];
const LABELS = ['bug', 'feature', 'chore', 'ui', 'api', 'docs', 'security', 'performance'];

/** Seeded, so that every run measures the same board. */
export function randomFrom(seed: number) {
  let state = seed;
  const below = (limit: number) => {
    state = (state * 48_271) % 2_147_483_647;
    return state % limit;
  };
  const pick = <Item>(items: readonly Item[]) => items[below(items.length)] as Item;
  const rareWord = () => (50_000 + below(20_000) * 71).toString(36);
  const sentence = (words: number) =>
    Array.from({ length: words }, () => (below(2) ? pick(COMMON) : rareWord())).join(' ');
  return { below, pick, rareWord, sentence };
}

/** Tasks as an import takes them: nine in ten in the project `main`, and every fifth waiting for an earlier one. */
export function sampleTasks(count: number) {
  const { below, pick, sentence } = randomFrom(7342);
  const statuses = ['backlog', 'backlog', 'active', 'active', 'active', 'done', 'done', 'done', 'done', 'cancelled'];
  return Array.from({ length: count }, (_, at) => ({
    id: `T-${at + 1}`,
    projectId: below(10) > 0 ? 'main' : `side-${below(20)}`,
    title: sentence(4 + below(6)),
    body: sentence(40),
    status: below(100) === 0 ? pick(['in_progress', 'review']) : pick(statuses),
    priority: pick(PRIORITIES),
    labels: [pick(LABELS), pick(LABELS)],
    assignee: below(2) ? pick(AGENTS) : null,
    dependsOn: at > 0 && below(5) === 0 ? [`T-${1 + below(at)}`] : [],
  }));
}
