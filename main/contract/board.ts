import { z } from 'zod';
import { ACTIONS, type Facets, type Project, type Task, type TaskPage } from './board-task.ts';
import { returns } from './call.ts';

/** With `server`, a call goes to that server's board in place of the local one. */
const source = z.object({ server: z.string().optional() });

/** Passed on as they are: the board that gets them checks them. */
const toolArguments = z.record(z.string(), z.json().optional());

export interface Mutation {
  /** False when the task had changed meanwhile. Nothing was written, and `task` is the fresh one. */
  saved: boolean;
  task: Task;
}

export interface ImportReport {
  added: number;
  /** Tasks that the board already had, and keeps as they are. */
  kept: number;
  /** Tasks whose id belongs to another task here. */
  renumbered: { from: string; to: string }[];
}

export const boardCalls = {
  /** The configured servers that offer the board's three tools. */
  'board.servers': returns<string[]>().given(z.object({})),
  'board.projects': returns<Project[]>().given(source),
  'board.facets': returns<Facets>().given(source.extend({ projectId: z.string() })),
  'board.search': returns<TaskPage>().given(source.extend({ filter: toolArguments })),
  'board.get': returns<Task>().given(source.extend({ id: z.string() })),
  'board.mutate': returns<Mutation>().given(source.extend({ action: z.enum(ACTIONS), payload: toolArguments })),
  'board.renameProject': returns().given(z.object({ projectId: z.string(), name: z.string() })),
  'board.export': returns<{ tasks: number }>().given(z.object({ file: z.string() })),
  'board.import': returns<ImportReport>().given(z.object({ file: z.string() })),
};

export interface BoardEvents {
  'board.changed': {
    /** Null when any project may have changed. */
    project: string | null;
    /** Null when the change is not to one task. */
    taskId: string | null;
    /** Set when an agent blocks the task or moves it to review. */
    notice?: { title: string; body: string };
  };
}
