const FIRST_MS = 250;

/** Doubles with each failure. The jitter keeps servers that failed together from retrying together. */
export function backOff(failures: number, longestMs: number): number {
  const ceiling = Math.min(FIRST_MS * 2 ** Math.min(failures, 20), longestMs);
  return Math.round(ceiling * (0.6 + 0.4 * Math.random()));
}
