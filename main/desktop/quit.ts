import { setTimeout as sleep } from 'node:timers/promises';
import { app } from 'electron';

const STOP_DEADLINE_MS = 15_000;

/** Quitting waits for no listener, so it is held until `stop` has ended every server. */
export function stopBeforeQuit(stop: () => Promise<void>): void {
  let stopping = false;
  app.on('will-quit', (event) => {
    event.preventDefault();
    if (stopping) return;
    stopping = true;
    void Promise.race([stop(), sleep(STOP_DEADLINE_MS)]).finally(() => app.exit());
  });
  // Electron's own handlers act once, so a second signal, as npm passes on after Ctrl+C, would end the app in mid-stop.
  // Node takes a signal back from Electron only for its first listener, and a library has already added one.
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.removeAllListeners(signal).on(signal, () => app.quit());
}
