export const boardCalls = {};

export interface BoardEvents {
  'board.changed': null;
}
