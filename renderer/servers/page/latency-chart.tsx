import 'uplot/dist/uPlot.min.css';
import { useEffect, useRef, useState } from 'react';
import uPlot from 'uplot';
import type { LatencyBucket } from '../../../main/contract/activity.ts';
import { count, formatDuration, formatTime } from '../../text/format.ts';

/** A canvas cannot use CSS variables, so each colour is resolved when it is drawn. */
function colourOf(element: HTMLElement, token: string): () => string {
  return () => {
    element.style.color = `var(${token})`;
    return getComputedStyle(element).color;
  };
}

function optionsFor(element: HTMLElement, onHover: (index: number | null) => void): uPlot.Options {
  const colour = (token: string) => colourOf(element, token);
  const axis = {
    stroke: colour('--text-muted'),
    font: '11px system-ui',
    ticks: { show: false },
    grid: { show: false },
  };
  const line = { width: 1.5, spanGaps: true, points: { show: true, size: 4, width: 0 } };
  const clock = new Intl.DateTimeFormat(undefined, { timeStyle: 'short', hourCycle: 'h23' });
  const weekday = new Intl.DateTimeFormat(undefined, { weekday: 'short' });
  return {
    width: element.clientWidth,
    height: element.clientHeight,
    legend: { show: false },
    cursor: { y: false, points: { show: false }, drag: { x: false, y: false } },
    hooks: { setCursor: [({ cursor }) => onHover(cursor.idx ?? null)] },
    scales: { y: { range: (_, _min, max) => [0, (max || 1) * 1.1] }, rate: { range: [0, 100] } },
    axes: [
      {
        ...axis,
        size: 26,
        space: 90,
        values: (_, ticks, _axis, _space, step) =>
          ticks.map((at) => (step < 86_400 ? clock : weekday).format(at * 1000)),
      },
      { ...axis, size: 62, grid: { stroke: colour('--border'), width: 1 }, values: (_, ms) => ms.map(formatDuration) },
      {
        ...axis,
        size: 46,
        scale: 'rate',
        side: 1,
        splits: [0, 50, 100],
        values: (_, all) => all.map((it) => `${it}%`),
      },
    ],
    series: [
      {},
      { scale: 'rate', width: 0, fill: colour('--errors'), paths: uPlot.paths.bars?.(), points: { show: false } },
      { ...line, stroke: colour('--p95'), dash: [4, 3], points: { ...line.points, fill: colour('--p95') } },
      { ...line, stroke: colour('--p50'), points: { ...line.points, fill: colour('--p50') } },
    ],
  };
}

export function LatencyChart({ buckets }: { buckets: LatencyBucket[] }) {
  const container = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot>(null);
  const [hovered, setHovered] = useState<number | null>(null);

  useEffect(() => {
    const element = container.current;
    if (!element) return;
    const chart = new uPlot(optionsFor(element, setHovered), [[], [], [], []], element);
    plot.current = chart;
    const sizes = new ResizeObserver(() => chart.setSize({ width: element.clientWidth, height: element.clientHeight }));
    sizes.observe(element);
    const theme = matchMedia('(prefers-color-scheme: dark)');
    theme.onchange = () => chart.redraw();
    return () => {
      theme.onchange = null;
      sizes.disconnect();
      chart.destroy();
    };
  }, []);

  useEffect(() => {
    plot.current?.setData([
      buckets.map(({ at }) => at / 1000),
      buckets.map(({ calls, errors }) => (errors ? (errors / calls) * 100 : null)),
      buckets.map(({ p95 }) => p95),
      buckets.map(({ p50 }) => p50),
    ]);
  }, [buckets]);

  const bucket = hovered === null ? undefined : buckets[hovered];
  return (
    <>
      <div ref={container} className="latency-chart" role="img" aria-label="Latency and error rate over time" />
      {bucket && <p className="latency-readout muted small">{describe(bucket)}</p>}
    </>
  );
}

function describe({ at, calls, errors, p50, p95 }: LatencyBucket): string {
  if (p50 === null || p95 === null) return `${formatTime(at)}: no calls`;
  return `${formatTime(at)}: ${count(calls, 'call')}, ${errors} failed\np50 ${formatDuration(p50)}, p95 ${formatDuration(p95)}`;
}
