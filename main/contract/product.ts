export const DEFAULT_PORT = 7342;

/** The server name reserved for the task board. */
export const BOARD = 'board';

/** Names one running `patchbay stdio`, which stands for one window of an agent. */
export const BRIDGE_HEADER = 'patchbay-bridge';
