export const DEFAULT_PORT = 7342;

/** The server name reserved for the task board. */
export const BOARD = 'board';
