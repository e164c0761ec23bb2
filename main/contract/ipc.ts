/** The two IPC channels between the app and its window. Names and inputs travel inside the messages. */
export const CALL_CHANNEL = 'patchbay:call';
export const EVENT_CHANNEL = 'patchbay:event';
