import { formatDuration } from '../text/format.ts';

const WIDTH = 64;
const HEIGHT = 16;

/** The latest calls' durations, and their median. */
export function Sparkline({ latencies }: { latencies: number[] }) {
  const median = latencies.toSorted((a, b) => a - b)[Math.floor(latencies.length / 2)];
  if (median === undefined) return null;
  const peak = Math.max(...latencies, 1);
  const step = WIDTH / Math.max(latencies.length - 1, 1);
  const points = latencies.map((ms, index) => `${index * step},${HEIGHT - 1 - (ms / peak) * (HEIGHT - 2)}`);
  return (
    <span className="sparkline" title={`Median of the last ${latencies.length} calls`}>
      <svg width={WIDTH} height={HEIGHT} aria-hidden="true">
        <polyline points={points.join(' ')} />
      </svg>
      <span className="numeric grow">{formatDuration(median)}</span>
    </span>
  );
}
