import type { Task, TaskLink, TaskSummary } from '../../contract/board-task.ts';

/** What keeps a task from being picked up. */
export const marksOf = ({ blocked, claimed, waitingOn, archived }: TaskSummary): string[] =>
  [
    blocked && 'blocked',
    claimed && 'claimed',
    waitingOn.length > 0 && `after ${waitingOn.join(', ')}`,
    archived && 'archived',
  ].filter((mark) => mark !== false);

const linkText = ({ id, title, status }: TaskLink) => `${id} ${title} (${status})`;

const section = (heading: string, lines: string[]) =>
  lines.length > 0 ? [heading, ...lines].join('\n').replaceAll('\n', '\n  ') : '';

export function taskText(task: Task): string {
  const { claim, blocker } = task;
  const facts: [string, string | null][] = [
    ['Project', task.projectId],
    ['Status', task.archived ? `${task.status}, archived` : task.status],
    ['Priority', task.priority],
    ['Assignee', task.assignee],
    ['Labels', task.labels.join(', ')],
    ['Claimed', claim && `by ${claim.by} until ${claim.expiresAt}`],
    ['Blocked', blocker && `by ${blocker.by}: ${blocker.reason}`],
    ['Updated', task.updatedAt],
  ];
  return [
    section(
      `${task.id} ${task.title}`,
      facts.flatMap(([name, value]) => (value ? `${name.padEnd(10)}${value}` : [])),
    ),
    task.body,
    section(
      'Acceptance criteria',
      task.acceptanceCriteria.map(({ text, done }, at) => `${at + 1}. [${done ? 'x' : ' '}] ${text}`),
    ),
    section('Depends on', task.dependencies.map(linkText)),
    section('Needed by', task.dependents.map(linkText)),
    section(
      'Comments',
      task.comments.map(({ at, by, body }) => `${at}  ${by}: ${body}`),
    ),
    section(
      'History',
      task.history.map(({ at, text }) => `${at}  ${text}`),
    ),
  ]
    .filter(Boolean)
    .join('\n\n');
}
